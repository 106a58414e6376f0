from checker import is_blank, is_port


def test_port():
    assert is_port("8080") and not is_port("http")


def test_blank():
    assert is_blank("  ") and not is_blank("a")
