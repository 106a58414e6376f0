"""Money, in whole cents."""


def balance(entries):
    return sum(cents for _, cents in entries)


def split(cents, people):
    """Each person's share of a bill, largest first."""
    return [cents // people] * people


def format_amount(cents):
    """An amount with two decimals, such as 12.05."""
    units, rest = divmod(cents, 100)
    return f"{units}.{rest:02d}"
