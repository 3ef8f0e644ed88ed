"""Archives inside archives, damaged ones, and streams that fail."""

import bz2
import datetime
import errno
import gzip
import io
import lzma
import random
import re
import struct
import tarfile
import tempfile
import warnings
import zipfile
import zlib

import openpyxl
import pyarrow
import pytest
import zstandard
from pyarrow import parquet

from tests.tictac.formats.support import Trickle, random_game, read, summary
from tictac.options import Options
from tictac_producer.files.unpacking import is_clutter, members_of, read_source

GAME = (3, [1, 4, 2, 5, 3])
TEXT = b"3 1 4 2 5 3\n"
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstandard.compress}


def zipped(*members, method=zipfile.ZIP_DEFLATED, zip64=False):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members:
            with (
                warnings.catch_warnings(action="ignore"),
                archive.open(name, "w", force_zip64=zip64) as member,
            ):
                member.write(content)
    return buffer.getvalue()


def tarred(*members, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in members:
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def by_file(records):
    return [(record.file, record.game or record.code) for record in records]


@pytest.fixture(scope="module")
def many():
    """Games and their text, longer than a block."""
    rng = random.Random(1)
    games = [random_game(rng, 20) for _ in range(300)]
    return games, "".join(f"{size} {' '.join(map(str, moves))}\n" for size, moves in games).encode()


@pytest.mark.parametrize("suffix", PACKERS)
def test_every_frame_of_a_compressed_file_is_read(suffix):
    assert summary(read(PACKERS[suffix](TEXT) * 3 + b"\0" * 8)) == [GAME] * 3


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_zip_members_small_and_large(method, zip64, many):
    games, text = many
    data = zipped(("a", TEXT), ("b", text), ("a", TEXT), method=method, zip64=zip64)
    assert summary(read(data)) == [GAME, *games, GAME]


@pytest.mark.parametrize("form", ["plain", "zip64", "after a marker"])
def test_a_long_directory_is_read_as_zipfile_reads_it(form, monkeypatch):
    if form == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 5)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.comment = b"c" * 65_535
        for number in range(60):
            member = zipfile.ZipInfo(f"año {number}/{'x' * number}.txt")
            member.comment = b"m" * (1100 * number)
            archive.writestr(member, TEXT * (number + 1))
    data = (b"PK\x07\x08" if form == "after a marker" else b"") + buffer.getvalue()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        truth = [(f"z/{name}", archive.read(name)) for name in archive.namelist()]
    assert len(truth) == 60
    assert [(each.name, each.content) for each in members_of("z", data, Options())] == truth


def test_a_zip_is_not_taken_for_another_at_its_end():
    last = zipped(("b", TEXT))
    outer = zipped(("a", TEXT), ("inner", last), ("c", TEXT), method=zipfile.ZIP_STORED)
    for data in (zipped(("a", TEXT)) + last, outer[: outer.index(last) + len(last) + 10]):
        assert summary(read(data)) == ["corrupt"]


def test_any_damage_to_a_zips_directory_ends_in_games_and_rejects(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 5)
    data = zipped(("a", TEXT), ("b", TEXT), zip64=True)
    refusals = "corrupt", "truncated", "encrypted", "unsupported"
    for at in range(data.index(b"PK\x01\x02"), len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]):
            found = summary(read(damaged))
            assert found and all(each in (GAME, *refusals) for each in found)


def test_nested_archives_are_told_by_content_even_from_a_pipe():
    inner = zipped(("dir\\b", lzma.compress(TEXT)), ("__MACOSX/._b", b"\0\5"))
    data = zipped(("t", zstandard.compress(tarred(("./a", TEXT), ("._a", b"\0\5"), ("z", inner)))))
    records = read(Trickle(data, random.Random(1), most=9), "all")
    assert by_file(records) == [("all/t/a", GAME), ("all/t/z/dir/b", GAME)]


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_long_and_odd_names_are_kept_storable(form):
    data = tarred(("é" * 200, TEXT), ("a\udcff\x1b[2J", TEXT), form=form)
    assert [record.file for record in read(data, "t\0")] == ["t\\x00/" + "é" * 200, "t\\x00/a\\xff\x1b[2J"]


def test_a_bad_member_is_one_reject_and_the_rest_is_read():
    members = ("a", TEXT), ("plot", b"\x89PNG\r\n"), ("flipped", b"3 9 8 7\n"), ("locked", TEXT), ("z", TEXT)
    data = bytearray(zipped(*members, method=zipfile.ZIP_STORED).replace(b"3 9 8 7", b"3 9 8 6"))
    data[data.rindex(b"locked") - 46 + 8] |= 1  # the flag in the zip's directory
    assert summary(read(bytes(data))) == [GAME, "unsupported", "corrupt", "encrypted", GAME]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "pack", [gzip.compress, zstandard.compress, lambda text: gzip.compress(tarred(("a", text)))]
)
def test_a_file_cut_short_keeps_whole_records_and_ends_with_one_reject(pack, seed, many):
    games, text = many
    data = pack(text)
    *kept, last = summary(read(data[: random.Random(seed).randrange(len(data) // 2, len(data) - 500)]))
    assert (kept, last) == (games[: len(kept)], "truncated")
    assert len(kept) > 50


@pytest.mark.parametrize(
    "text",
    [
        "3 1 4 2 5 3\n3 5 9 3 7 8 2 4 6 1\n",
        "3\n1 4 2 5 3\n3\n5 9 3 7 8 2 4 6 1\n",
        "3\n1 4 2\n5 3\n3\n5 9 3\n7 8 2\n4 6 1\n",
        "3 1 4 2 5 3 6 7 8 9 3 5 9 3 7 8 2 4 6 1 ",
        "size,moves\n3,1 4 2 5 3\n3,5 9 3 7 8 2 4 6 1\n",
        '{"size": 3, "moves": [1, 4, 2, 5, 3]}\n',
        "Piskvorky 20x20, 7:7, 0\n3,5,5\n4,5,0\n5,5,0\na\nb\n-1\n",
    ],
)
def test_wherever_a_file_is_cut_no_part_of_a_game_passes_for_one(text):
    whole = summary(read(text * 5))
    packed = gzip.compress(text.encode() * 5, compresslevel=0)
    for end in range(len(packed) - 9 - len(text), len(packed) - 8):
        *kept, last = summary(read(packed[:end]))
        assert (kept, last) == (whole[: len(kept)], "truncated")
        assert len(kept) >= len(whole) // 2


def test_a_tar_with_a_damaged_header_says_so():
    data = bytearray(tarred(("a", TEXT), ("b", TEXT), form=tarfile.USTAR_FORMAT))
    data[1024] ^= 1
    assert by_file(read(bytes(data), "t")) == [("t/a", GAME), ("t", "corrupt")]


def test_files_are_the_same_whether_or_not_their_records_are_taken(many):
    data = zipped(("cut", gzip.compress(tarred(("a", TEXT), ("b", many[1] * 3)), 1)[:-50_000]), ("c", TEXT))
    abandoned = [file.name for file in read_source("z", io.BytesIO(data), Options())]
    assert abandoned == list(dict.fromkeys(record.file for record in read(data, "z")))


@pytest.mark.parametrize("error", [OSError(errno.EIO, "disk"), EOFError(), KeyboardInterrupt()])
@pytest.mark.parametrize("pack", [bytes, zstandard.compress, lambda text: zipped(("a", text))])
def test_a_failure_of_the_stream_is_raised_unchanged(pack, error, many):
    data = pack(many[1] * 3)

    class Failing(io.BytesIO):
        def read(self, size=-1):
            if 0.85 * len(data) < self.tell() + size and self.tell() > 100_000:
                raise error
            return super().read(size)

    with pytest.raises(type(error)) as raised:
        read(Failing(data))
    assert raised.value is error


def test_a_full_disk_while_spooling_is_raised(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "write", fail)
    with pytest.raises(OSError, match="full"):
        read(gzip.compress(zipped(("a", TEXT))))


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"include": "*.txt"}, ["a.txt", "old/b.TXT", "in.tar/c.txt.gz"]),
        ({"include": "a*"}, ["a.txt"]),
        ({"include": "old/*"}, ["old/b.TXT"]),
        ({"exclude": ("old", "*.csv")}, ["a.txt", "in.tar/c.txt.gz"]),
        ({"include": "*.txt", "exclude": "*.tar"}, ["a.txt", "old/b.TXT"]),
    ],
)
def test_include_and_exclude_pick_members(options, names):
    inner = tarred(("c.txt.gz", gzip.compress(TEXT)))
    data = zipped(("a.txt", TEXT), ("old/b.TXT", TEXT), ("in.tar", inner), ("d.csv", TEXT))
    assert [record.file for record in read(data, "all.zip", **options)] == [
        f"all.zip/{name}" for name in names
    ]


def test_include_applies_to_a_plain_file():
    assert (len(read(TEXT, "a.txt", include="*.txt")), len(read(TEXT, "a.csv", include="*.txt"))) == (1, 0)


def test_clutter():
    assert all(
        map(is_clutter, ["__MACOSX/a", "x/._a", ".DS_Store", "x/Thumbs.db", "x/.git/HEAD", "~$log.xlsx"])
    )
    assert not any(map(is_clutter, ["a.txt", "git/a", ".hidden-games", "../a", "_a"]))


def test_each_sheet_is_a_file_and_notes_are_passed_over():
    data = workbook(
        Notes=[["Made in the lab"]],
        Games=[[], [None, "size", "moves", "by"], [None, 3, "1,4,2,5,3", 'A "B"\nC']],
        Bare=[[3, 1, 4, 2, 5, 3.0]],
    )
    records = read(data, "log.xlsx")
    assert by_file(records) == [("log.xlsx/Games", GAME), ("log.xlsx/Bare", GAME)]
    assert (records[0].line, records[0].tags) == (3, {"by": 'A "B" C'})


def test_a_workbook_without_games_is_one_reject():
    assert summary(read(workbook(One=[["Nothing"]], Two=[]))) == ["no_records"]


def test_a_failed_checksum_voids_all_that_it_covers(many):
    def with_wrong_checksum(text):
        data = bytearray(gzip.compress(text, 1))
        data[-8] ^= 1
        return bytes(data)

    assert summary(read(with_wrong_checksum(TEXT))) == ["corrupt"]
    assert summary(read(with_wrong_checksum(many[1]))) == ["corrupt"]
    assert summary(read(with_wrong_checksum(tarred(("a", many[1]), ("b", TEXT))))) == ["corrupt"]
    assert summary(read(gzip.compress(TEXT) + with_wrong_checksum(many[1]))) == [GAME, "corrupt"]
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("a", many[1] + b"3 1 2 3\n")
        archive.writestr("b", TEXT)
    assert summary(read(stored.getvalue().replace(b"\n3 1 2 3\n", b"\n3 1 2 4\n"))) == ["corrupt", GAME]


def repacked(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return zipped(*((name, change(archive.read(name))) for name in archive.namelist()))


def test_a_workbook_in_strict_ooxml_is_read():
    def strict(part):
        usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument|drawingml)/2006/"
        return re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", part)

    assert summary(read(repacked(workbook(Games=[["size", "moves"], [3, "1 4 2 5 3"]]), strict))) == [GAME]


def test_an_escaped_carriage_return_in_a_cell_is_a_line_break():
    (record,) = read(workbook(Games=[["size", "moves", "by"], [3, "1 4 2_x000D_\n5 3", "ash_x000D_"]]))
    assert (record.game, record.tags) == (GAME, {"by": "ash"})


@pytest.mark.parametrize("others", [[], [[3, "1-4-2-5-3"]] * 3])
def test_moves_that_a_spreadsheet_made_a_date_say_so(others):
    *games, reject = read(workbook(Games=[["size", "moves"], *others, [3, datetime.datetime(2003, 5, 9)]]))
    assert summary(games) == [GAME] * len(others)
    assert "the date '2003-05-09'" in reject.reason


@pytest.mark.parametrize(("checked", "name"), [(b"???.txt", "игра.txt"), (b"renamed", "???.txt")])
def test_a_zip_members_unicode_path_counts_while_it_is_fresh(checked, name):
    field = struct.pack("<BI", 1, zlib.crc32(checked)) + "игра.txt".encode()
    member = zipfile.ZipInfo("???.txt")
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert by_file(read(zipped((member, TEXT)), "z")) == [(f"z/{name}", GAME)]


def parquet_file(rows, **how):
    parquet.write_table(pyarrow.Table.from_pylist(rows), buffer := io.BytesIO(), **how)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "moves",
    [
        GAME[1],
        "1 4 2 5 3",
        [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2]],
        [{"cell": move} for move in GAME[1]],
        ["a1", "a2", "b1", "b2", "c1"],
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_parquet_is_read_as_a_table(moves, pack):
    row = {
        "config": {"size": 3},
        "moves": moves,
        "black": 'a\n"b"',
        "white": "é",
        "day": datetime.date(2026, 1, 5),
    }
    first, second = read(
        pack(parquet_file([row, row | {"moves": None}])), base=0 if "[[" in str(moves) else None
    )
    assert (first.line, first.game, first.labels[:2], first.tags["day"]) == (
        1,
        GAME,
        ('a "b"', "é"),
        "2026-01-05",
    )
    assert (second.line, second.code) == (2, "no_moves")


def test_damage_anywhere_in_a_parquet_footer_is_survived():
    """Arrow aborts the process if some of its calls meet such damage."""
    data = parquet_file([{"size": 3, "moves": GAME[1], "id": "a"}], store_schema=False)
    footer = range(len(data) - 8 - int.from_bytes(data[-8:-4], "little"), len(data) - 8)
    results = [summary(read(data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :])) for at in footer]
    assert ["corrupt"] in results and [GAME] in results


def test_a_long_parquet_file_and_a_damaged_one(many):
    data = parquet_file([{"size": size, "moves": moves} for size, moves in many[0]] * 4, row_group_size=100)
    assert summary(read(data)) == many[0] * 4
    assert summary(read(data[:-100])) == ["corrupt"]
