"""What people call the places of a field."""

from string import ascii_lowercase

MIN_LETTERED_SIZE = 5  # on smaller fields a sector is quicker to find than a square


def square_name(sector: int, size: int) -> str:
    """A sector as people read it: a square such as `i12`, or on 3×3 and 4×4 its own number.

    The letter is the column and the number the row, with `a1` at the top left, as the readers take them.
    """
    if size < MIN_LETTERED_SIZE:
        return str(sector)
    row, col = divmod(sector - 1, size)
    return f"{ascii_lowercase[col]}{row + 1}"
