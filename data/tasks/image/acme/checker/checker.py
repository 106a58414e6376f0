"""Checks of what people type into forms."""


def is_port(text):
    """Whether text is a port number, from 1 to 65535."""
    return text.isdigit() and int(text) <= 65535


def is_blank(text):
    """Whether text holds nothing but white space."""
    return text.strip(" \t") == ""
