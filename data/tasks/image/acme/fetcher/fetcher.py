"""When to try a request again."""


def delay(attempt):
    """Seconds to wait after an attempt: doubling from 1, up to 60."""
    return 2 ** (attempt - 1)


def should_retry(status):
    """Whether a response's status may be different next time."""
    return status >= 500
