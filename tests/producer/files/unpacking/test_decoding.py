"""Names keep their letters in every usual encoding, and bytes that do not decode reject only their record."""

import gzip
import random

import pytest

from tests.tictac.formats.support import read
from tictac_producer.files.unpacking.streams import BLOCK_BYTES

HEADER = "black,white,size,moves\n"
WESTERN = [
    "José",
    "Zoé",
    "Næss",
    "Müller",
    "Bøe",
    "Cauã",
    "Ýma",
    "Núñez",
    "Múñiz",
    "Giosuè",
    "Niccolò",
    "Sillanpää",
    "Þórður",
    "Ødegård",
    "Lévy",
    "O’Brien",
    "FRANÇOIS",
    "Strauß",
    "Šimon",
    "Chloë",
    "Åsa",
    "“Ace”",
    "Bot™",
    "3×3",
]
RUSSIAN = ["Иван", "Пётр", "Ольга Смирнова", "Алексей", "Наталья", "Кузнецов", "Юлия"]
CHINESE = ["王秀英", "李建国", "张桂兰", "刘志强", "陈丽娟", "黑方", "白方"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def table(pairs):
    return HEADER + "".join(f"{black},{white},3,1 4 2 5 3\n" for black, white in pairs)


def names(data, **options):
    return [record.labels[:2] for record in read(data, **options)]


@pytest.mark.parametrize("encoding", ["cp1252", *UNICODE])
@pytest.mark.parametrize("rows", [1, 3, 40])
def test_a_lone_accented_name(encoding, rows):
    for name in WESTERN:
        for pairs in [(name, "Bob")] * rows, [("Ann", "Bob")] * rows + [("Ann", name)]:
            assert names(table(pairs).encode(encoding)) == pairs


@pytest.mark.parametrize(
    ("encoding", "pool"),
    [("cp1252", WESTERN), ("cp1251", RUSSIAN), ("gbk", CHINESE), ("utf-8", WESTERN + RUSSIAN + CHINESE)],
)
def test_small_tables(encoding, pool):
    rng = random.Random(1)
    for _ in range(30):
        pairs = [tuple(rng.sample(pool, 2)) for _ in range(rng.randint(1, 5))]
        assert names(table(pairs).encode(encoding)) == pairs


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "é"), ("utf-8", "黑"), ("cp1252", "é"), ("utf-16", "👨")]
)
@pytest.mark.parametrize("offset", [64 << 10, BLOCK_BYTES, 12 * BLOCK_BYTES])
@pytest.mark.parametrize("early", [1, 2])
def test_the_first_accent_at_the_end_of_a_block(encoding, name, offset, early):
    width, mark = (2, 1) if encoding == "utf-16" else (1, 0)
    row = "A" * 4000 + ",Bob,3,1 4 2 5 3\n"
    rows, rest = divmod(offset // width - mark - early - len(HEADER), len(row))
    name = "J" * rest + name
    text = HEADER + row * rows + f"{name},Bob,3,1 4 2 5 3\n" * 2
    records = read(text.encode(encoding))
    assert len(records) == rows + 2
    assert records[-1].labels == records[-2].labels
    assert records[-1].labels[:2] == read(table([(name, "Bob")]))[0].labels[:2]


def test_an_accent_as_the_last_byte():
    assert names("size,moves,black,white\n3,1 4 2 5 3,Bob,José".encode("cp1252")) == [("Bob", "José")]


def test_long_utf8_is_never_judged_by_half_a_character():
    for shift in range(3):
        pairs = [("黑" + "a" * shift, "白")] + [("黑" * 60, "白" * 60)] * 60
        assert names(table(pairs).encode()) == pairs


DAMAGED = {
    "table": (HEADER, "{},Bob,3,1 4 2 5 3\n"),
    "tag": ("size,moves,note\n", "3,1 4 2 5 3,{}\n"),
    "json": ("", '{{"black": "{}", "white": "Bob", "size": 3, "moves": [1, 4, 2, 5, 3]}}\n'),
    "boards": ("", '{{"note": "{}", "board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]]}}\n'),
    "sgf": ("", "(;GM[4]SZ[15]PB[{}]PW[Bob];B[hh];W[ii])\n"),
}


@pytest.mark.parametrize("kind", DAMAGED)
@pytest.mark.parametrize(("mark", "rows"), [("\ufeff", 2), ("", 1500)])
def test_bytes_that_do_not_decode_reject_their_record_alone(kind, mark, rows):
    header, row = DAMAGED[kind]
    good = row.format("José") * rows
    records = read((mark + header + good).encode() + row.format("José").encode("cp1252") + good.encode())
    bad = records.pop(rows)
    assert (bad.line, "--encoding" in bad.reason) == (rows + 1 + bool(header), True)
    assert len(records) == 2 * rows
    assert all("José" in str(record) for record in records)


def test_a_byte_among_the_moves_that_does_not_decode():
    records = read(b"3 1 4 2 5 3\n3 1 4 \xe9 5 3\n3 1 4 2 5 3\n", encoding="utf-8")
    assert [(record.line, "--encoding" in (record.reason or "")) for record in records] == [
        (1, False),
        (2, True),
        (3, False),
    ]


def test_a_replacement_character_that_the_file_really_holds_is_kept():
    assert names(table([("Jos\ufffd", "Bob")]).encode()) == [("Jos\ufffd", "Bob")]


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [("ISO-8859-1", "cp1252", "Šimon"), ("gb2312", "gbk", "朱镕基"), ("cp932", "cp932", "山田")],
)
def test_declarations_as_windows_programs_mean_them(declared, written, name):
    assert names(f"(;GM[4]CA[{declared}]PB[{name}]PW[Bob];B[hh])".encode(written)) == [(name, "Bob")]


def test_the_games_before_a_break_survive_the_look_ahead():
    text = table([("José", "Bob" * 100)] * 1000).encode("cp1252")
    *games, last = read(gzip.compress(text[:BLOCK_BYTES])[:-4])
    assert (len(games), last.code) == (text[:BLOCK_BYTES].count(b"\n") - 1, "truncated")
