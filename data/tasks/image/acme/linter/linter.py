"""Complaints about lines of text. Each check returns their numbers, from 1."""


def too_long(lines, limit):
    return [n for n, line in enumerate(lines, 1) if len(line) >= limit]


def trailing_space(lines):
    return [n for n, line in enumerate(lines, 1) if line.endswith(" ")]


def unfinished(lines):
    return [n for n, line in enumerate(lines, 1) if "TODO" in line]


def summary(numbers):
    return f"{len(numbers)} to fix"


def blank(lines):
    return [n for n, line in enumerate(lines, 1) if not line.strip(" ")]
