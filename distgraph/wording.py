"""Pieces of the sentences that findings and reports are made of."""


def counted(number: int, noun: str) -> str:
    """As in `1 class`, `2 families` or `1,350 structures`."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}{'e' * noun.endswith('s')}s"
    return f"{number:,} {noun if number == 1 else plural}"


def at_level(level: str) -> str:
    """Words to add to a sentence about one level of the labels. A flat label needs none."""
    return "" if level == "label" else f" at the {level} level"
