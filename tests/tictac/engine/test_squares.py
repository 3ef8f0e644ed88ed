import pytest

from tictac.analysis.first_moves import Opening
from tictac.engine.squares import named_sector, square_name


@pytest.mark.parametrize("size", [3, 4, 5, 15, 20])
def test_every_name_is_read_back_as_its_sector(size):
    sectors = list(range(1, size * size + 1))
    names = [square_name(sector, size) for sector in sectors]
    assert Opening.parse("after", " ".join(names), False).sectors(size) == sectors
    assert [named_sector("played", name, size) for name in names] == sectors
    assert {name.isdigit() for name in names} == {size < 5}
