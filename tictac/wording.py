"""Small pieces of the messages that people read."""


def plural(count: int, noun: str) -> str:
    """A count with its noun, as in `1 game` and `2,000 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place(file: str, line: int | None) -> str:
    """Where a record is: its file, and its line if it has one."""
    return f"{file}, line {line}" if line else file


def printable(text: str) -> str:
    """Spell control characters out, so that no user's text can move the cursor or forge a line."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
