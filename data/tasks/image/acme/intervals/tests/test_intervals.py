from intervals import length, merge, overlaps


def test_length():
    assert length((2, 7)) == 5


def test_overlaps():
    assert overlaps((1, 4), (3, 6))
    assert not overlaps((1, 2), (5, 6))


def test_merge():
    assert merge([(8, 9), (1, 3), (2, 5)]) == [(1, 5), (8, 9)]
