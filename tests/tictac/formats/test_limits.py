"""Past a limit comes a clear refusal, and within the limits any length streams."""

import gzip
import io
import json
import re
import tracemalloc
from itertools import chain, repeat

import pytest

from tests.producer.files.unpacking.test_containers import GAME, TEXT, zipped
from tests.tictac.formats.support import read, summary
from tictac.formats.entries import ENTRIES
from tictac.formats.readers import move_logs
from tictac.formats.text import BLOCK_BYTES, Cursor, Text
from tictac.options import Options
from tictac_producer.files.unpacking import limits, read_source

FULL = (3, [5, 9, 3, 7, 8, 2, 4, 6, 1])


class Generated(io.RawIOBase):
    def __init__(self, pieces):
        self.pieces, self.held = pieces, b""

    def read(self, size=-1):
        self.held = self.held or next(self.pieces, b"")
        data, self.held = self.held[:size], self.held[size:]
        return data


@pytest.mark.parametrize("filler", [b"0", b"0 ", b"\0", b"[", b'{"a":', b"[0,", b'"'])
def test_an_endless_line_is_refused_in_bounded_memory(filler):
    tracemalloc.start()
    records = read(Generated(repeat(filler * 100_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [record.line for record in records] == [0]
    assert records[0].code in (("unsupported",) if filler == b"\0" else ("too_long", "too_deep"))
    assert peak < 40 << 20


def test_an_overlong_line_is_one_reject_among_games():
    records = read(TEXT + b"7" * (3 << 20) + b"\n" + TEXT)
    assert [(r.line, r.game or r.code) for r in records] == [(1, GAME), (2, "too_long"), (3, GAME)]


def test_deep_json_is_one_reject_among_lines():
    game = json.dumps({"size": 3, "moves": GAME[1]})
    text = "\n".join([game, "[" * 100 + "]" * 100, "[" * 100_000, game])
    assert summary(read(text)) == [GAME, "too_deep", "too_deep", GAME]


def test_other_text_after_json_is_given_up():
    first, *strays, last = read(json.dumps([{"size": 3, "moves": GAME[1]}] * 2) + " 7, a {b}" * 20_000)[1:]
    assert (first.game, len(strays) < 2000, "no longer JSON" in last.reason) == (GAME, True, True)


def test_archives_nest_only_so_deep():
    data = TEXT
    for _ in range(limits.MAX_NESTING):
        data = gzip.compress(data)
    assert summary(read(data)) == [GAME]
    assert summary(read(gzip.compress(data))) == ["too_deep"]


def test_a_bomb_ends_the_source_with_one_reject(monkeypatch):
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 1 << 20)
    bomb = gzip.compress(b"\n" * (20 << 20))
    assert summary(read(zipped(("a", TEXT), ("b", bomb), ("c", bomb), ("d", TEXT)))) == [GAME, "too_large"]


def test_members_are_counted(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    assert summary(read(zipped(*[("a", TEXT)] * 5))) == [GAME, GAME, "too_large"]


def test_a_file_of_nothing_but_bad_lines_is_one_reject():
    (reject,) = read(b"3 1 1 1\n" * 30_000)
    assert "--layout one-line" in reject.reason


@pytest.mark.parametrize("bad", [b"3 1 1 1\n", b"no game\n"])
def test_games_after_a_damaged_start_are_kept(bad):
    assert [(r.line, r.game) for r in read(bad * 40 + TEXT * 3) if r.game] == [
        (n, GAME) for n in (41, 42, 43)
    ]
    text = bad * 6000 + TEXT * 3
    assert ["--layout" in refusal.reason for refusal in read(text)] == [True]
    assert [r.line for r in read(text, layout="one-line") if r.game] == [6001, 6002, 6003]


@pytest.mark.parametrize(
    ("header", "bad", "good"),
    [
        ("size,moves\n", "3,lost\n", "3,1 4 2 5 3\n"),
        ("", "lost\n", '{"size": 3, "moves": [1, 4, 2, 5, 3]}\n'),
        ("", '{"size": 3, "mo\n', '{"size": 3, "moves": [1, 4, 2, 5, 3]}\n'),
    ],
)
def test_tables_and_json_outlast_a_damaged_start(header, bad, good):
    assert [record.game for record in read(header + bad * 400 + good * 400)] == [None] * 400 + [GAME] * 400


@pytest.mark.parametrize(
    ("start", "record", "end"),
    [
        (b"", b"3 5 9 3 7 8 2 4 6 1" + b" " * 400, b""),
        (b"[", b'{"size":3,"moves":[5,9,3,7,8,2,4,6,1]},' + b" " * 400, b"]"),
        (b'{"size":3,"games":[', b'{"moves":[5,9,3,7,8,2,4,6,1]},' + b" " * 400, b"]}"),
        (b"[", b"[5,9,3,7,8,2,4,6,1]," + b" " * 400, b"]"),
    ],
    ids=["numbers", "array", "array under a key", "array of lists"],
)
def test_one_long_line_streams(start, record, end):
    assert (
        summary(read(Generated(filter(None, chain([start], repeat(record, 8000), [end]))))) == [FULL] * 8000
    )


def test_records_without_a_mark_of_their_start_do_not_each_search_the_view():
    class Counting:
        searches = 0

        def search(self, text, at):
            self.searches += 1
            return re.compile("!").search(text, at)

    cursor, pattern, starts = Cursor(Text(b"a" * 500 + b"!" + b"a" * 500)), Counting(), []
    while cursor.skip(re.compile(" *")):
        starts.append(cursor.next_start(pattern))
        cursor.advance(cursor.at + 1)
    assert (starts, pattern.searches) == ([500] * 500 + [None] * 501, 2)


def test_clean_text_is_framed_in_blocks_with_ranges():
    for text, step in ((TEXT, 1), (b"3\r\n1 4 2 5 3\r\n", 2)):
        segments = list(next(read_source("a", io.BytesIO(text * 200_000), Options())).segments)
        assert all(isinstance(segment.lines, range) for segment in segments)
        assert max(len(segment.text) for segment in segments) < BLOCK_BYTES + 100
        assert [line for segment in segments for line in segment.lines] == list(
            range(1, step * 200_000 + 1, step)
        )
        unread = b"".join(segment.text for segment in segments if segment.dialect != ENTRIES)
        assert unread == TEXT * (count := unread.count(b"\n"))
        assert count > 199_990  # but for the games that the end of a block cuts in two


def test_a_long_log_of_moves_streams_unless_its_games_are_scattered(monkeypatch):
    monkeypatch.setattr(move_logs, "MAX_OPEN_ROWS", 200)
    rows = [(game, turn, move) for game in range(150) for turn, move in enumerate(FULL[1])]

    def log(rows):
        return "game,turn,move\n" + "".join("{},{},{}\n".format(*row) for row in rows)

    assert summary(read(log(rows))) == [FULL] * 150
    assert summary(read(log(sorted(rows, key=lambda row: row[1])))) == ["too_large"]
