package parquetfile

import (
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"
)

// The layouts are those of https://parquet.apache.org/docs/file-format/data-pages/encodings/.

func bitWidth(largest int) int { return bits.Len(uint(largest)) }

// checkLevels returns what follows the levels in a version 1 page.
func checkLevels(body []byte, encoding format.Encoding, largest, count int) ([]byte, error) {
	switch {
	case largest == 0:
		return body, nil
	case encoding != format.RLE || len(body) < 4 || int64(binary.LittleEndian.Uint32(body)) > int64(len(body)-4):
		return nil, errCount
	}
	end := 4 + int(binary.LittleEndian.Uint32(body))
	return body[end:], checkRuns(body[4:end], bitWidth(largest), count)
}

// checkValues covers the encodings in which a few bytes can stand for any
// number of values.
func checkValues(body []byte, encoding format.Encoding, count int) error {
	switch {
	case count < 0:
		return errCount
	case count > maxPageValues:
		return errTooLarge
	case len(body) == 0:
		return nil
	}
	var err error
	switch encoding {
	case format.PlainDictionary, format.RLEDictionary: //nolint:staticcheck // older writers use the deprecated name
		err = checkRuns(body[1:], int(body[0]), count)
	case format.RLE:
		_, err = checkLevels(body, encoding, 1, count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		_, err = checkDeltas(body, count)
	case format.DeltaByteArray: // the lengths of prefixes, then of suffixes
		if body, err = checkDeltas(body, count); err == nil {
			_, err = checkDeltas(body, count)
		}
	}
	return err
}

// checkRuns adds up the runs of the hybrid of run-length and bit-packed
// encoding. Writers pad the last run.
func checkRuns(runs []byte, width, count int) error {
	const padding = 1 << 16
	for left := int64(count) + padding; len(runs) > 0; {
		header, n := binary.Uvarint(runs)
		if n <= 0 || header >= 1<<32 {
			return errCount
		}
		values, size := int64(header>>1), int64(width+7)/8
		if header&1 == 1 {
			values, size = 8*values, values*int64(width)
		}
		if left -= values; left < 0 {
			return errCount
		}
		runs = runs[min(int64(len(runs)), int64(n)+size):]
	}
	return nil
}

// checkDeltas returns what follows a delta-encoded series of integers.
func checkDeltas(body []byte, count int) ([]byte, error) {
	number := func() uint64 {
		value, n := binary.Uvarint(body)
		if n <= 0 {
			n = len(body)
		}
		body = body[n:]
		return value
	}
	blockSize, miniblocks, total, _ := number(), number(), number(), number()
	if total > uint64(count) || blockSize > 1<<16 || miniblocks == 0 || miniblocks > blockSize {
		return nil, errCount
	}
	for left := int(total) - 1; left > 0; {
		if number(); len(body) < int(miniblocks) {
			return nil, errCount
		}
		widths, each := body[:miniblocks], int(blockSize/miniblocks)
		body = body[miniblocks:]
		for i := 0; i < len(widths) && left > 0; i++ {
			body, left = body[min(len(body), each*int(widths[i])/8):], left-each
		}
	}
	return body, nil
}
