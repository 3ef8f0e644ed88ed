import pytest

from tictac.formats.readers.plain import has_game_on_each_line


@pytest.mark.parametrize("copies", [2, 20_000])
@pytest.mark.parametrize(
    "line", [b"", b"3", b"15", b"3 ", b" 3 1", b"3,", b"3 1", b"15 1", b"3,  1", b"3;1 2"]
)
def test_one_line_without_a_game_is_noticed_anywhere_in_a_block(line, copies):
    is_game = len(line.replace(b",", b" ").replace(b";", b" ").split()) > 1 and line[:1] != b" "
    games = b"3 1 4 2 5 3\n" * copies
    for before, after in ((b"", games), (games, games), (games, b"")):
        assert has_game_on_each_line(before + line + b"\n" + after) == is_game
