import os

from fetcher import delay, should_retry


def test_delay_doubles():
    assert [delay(n) for n in (1, 2, 3)] == [1, 2, 4]


def test_server_errors_are_retried():
    assert should_retry(503) and not should_retry(404)
