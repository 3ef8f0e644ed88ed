"""What people call the places of a field."""

import re
from string import ascii_lowercase

from tictac.errors import InvalidOption, quoted

MIN_LETTERED_SIZE = 5  # on smaller fields a sector is quicker to find than a square


def square_name(sector: int, size: int) -> str:
    """A sector as people read it: a square such as `i12`, or on 3×3 and 4×4 its own number.

    The letter is the column and the number the row, with `a1` at the top left, as the readers take them.
    """
    if size < MIN_LETTERED_SIZE:
        return str(sector)
    row, col = divmod(sector - 1, size)
    return f"{ascii_lowercase[col]}{row + 1}"


def named_sector(option: str, name: object, size: int) -> int | None:
    """The sector that a number or a square names, or None if that is off the field. Raises InvalidOption."""
    if not (found := re.fullmatch(r"([a-z]?)(-?[0-9]{1,9})", str(name).strip().lower())):
        raise InvalidOption(option, f"must be a sector or a square, such as 5 or h8, not {quoted(name)}")
    letter, number = found[1], int(found[2])
    if not letter:
        return number if 1 <= number <= size**2 else None
    col = ascii_lowercase.index(letter)
    return (number - 1) * size + col + 1 if col < size and 1 <= number <= size else None
