from linter import too_long, trailing_space


def test_too_long():
    assert too_long(["ab", "abcdef"], 4) == [2]


def test_trailing_space():
    assert trailing_space(["a ", "b"]) == [1]
