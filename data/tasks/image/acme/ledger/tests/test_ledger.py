from ledger import balance, format_amount, split


def test_balance():
    assert balance([("pay", 500), ("tea", -120)]) == 380


def test_split_evenly():
    assert split(900, 3) == [300, 300, 300]


def test_format_amount():
    assert format_amount(1205) == "12.05"
