"""Half-open intervals, as pairs: (start, end) holds start but not end."""


def length(interval):
    start, end = interval
    return end - start


def overlaps(a, b):
    """Whether some point lies in both intervals."""
    return a[0] <= b[1] and b[0] <= a[1]


def merge(intervals):
    """The fewest intervals that cover the same points, in order."""
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged
