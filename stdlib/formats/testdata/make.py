"""Writes this folder's Parquet files with pandas and pyarrow, so that the
reader is tested on another writer's files. Run it in this folder."""
import datetime as dt
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

long = pd.DataFrame({
    "model": pd.Categorical(["a", "a", "a", "b", "b", "b"]),
    "instance_id": ["x", "y", "z"] * 2,
    "resolved": pd.array([True, False, True, False, None, True], dtype="boolean"),
})
long.to_parquet("long.parquet", compression="zstd", row_group_size=4)
wide = long.pivot(index="model", columns="instance_id", values="resolved").astype("Float32")
wide.to_parquet("wide.parquet", compression="gzip", data_page_version="2.0")
wide.T.rename(columns=str).to_parquet("wide_items.parquet", compression="brotli", use_dictionary=False)

noon = dt.datetime(2025, 6, 1, 12)
kinds = pa.table({
    "int8": pa.array([-5, None], pa.int8()),
    "uint32": pa.array([4_000_000_000, 0], pa.uint32()),
    "big": pa.array([2**63 - 1, 1], pa.int64()),
    "half": pa.array(np.array([0.5, -2], np.float16)),
    "float": pa.array([0.1, None], pa.float32()),
    "decimal": pa.array([decimal.Decimal("0.75"), decimal.Decimal("-12.30")], pa.decimal128(5, 2)),
    "date": [noon.date(), None],
    "millis": pa.array([noon, None], pa.timestamp("ms")),
    "nanos": pa.array([noon, None], pa.timestamp("ns", "UTC")),
    "list": [["a", 'b"'], []],
    "struct": [{"inner": 1}, None],
    "nulls": pa.nulls(2),
})
pq.write_table(kinds, "kinds.parquet")
pq.write_table(kinds.select(["nanos"]), "int96.parquet", use_deprecated_int96_timestamps=True)
older = pa.table({
    "tests": pa.array([["a", "b"]], pa.list_(pa.field("array_element", pa.string()))),
    "runs": pa.array([[{"score": 1}]], pa.list_(pa.field("bag", pa.struct([("score", pa.int8())])))),
    "millis": pa.array([dt.time(9, 30, 1, 500000)], pa.time32("ms")),
    "nanos": pa.array([noon.time()], pa.time64("ns")),
})
pq.write_table(older, "older.parquet", use_compliant_nested_type=False)
