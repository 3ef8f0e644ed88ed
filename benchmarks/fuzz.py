"""Feeds mutated files to the readers, looking for a crash, a hang or a broken promise.

    ./run python benchmarks/fuzz.py table --seconds 600 --seed 1

Each target starts from the samples that one reader takes. The seconds are processor time.
Inputs that fail are saved in the current folder.
"""

import argparse
import bz2
import gzip
import io
import lzma
import random
import re
import signal
import sys
import tarfile
import time
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import zstandard

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.producer.files.unpacking.test_containers import parquet_file
from tests.tictac.formats import test_kinds as kinds
from tests.tictac.formats import test_logs as logs
from tests.tictac.formats import test_scanners as scanned
from tests.tictac.formats.support import batched, parts_of, read
from tests.tictac.formats.writers import WRITERS, gomoku_game, written
from tictac import InvalidRecord
from tictac.formats.batching import read_batches
from tictac.formats.sniff.registry import FORMATS, LAYOUTS
from tictac.formats.sniff.values import parse_board
from tictac.formats.text import Text
from tictac.options import Options

HANG_SECONDS = 5
READERS = {reader.LAYOUTS[0]: reader for reader in FORMATS}
OTHER_TEXTS = [
    "(;GM[4]SZ[9]RU[renju]AB[aa]AW[ab]C[\\]];B[ba](;W[ca];B[])(;W[ee]))",
    '[Black "a"]\n[GameType "61,15"]\n1. h8 {c} h7 2. g7 black (2... a1) 3. f7 1-0\n',
    "Piskvorky 20x20, 7:7, 0\n3,5,0\n4,5,9\na.zip\nb.zip\n-1\n1,Renju\nk=5\n",
    '<?xml version="1.0" encoding="koi8-r"?><database><rule id="1" name="Renju"/>\n'
    '<game rule="1" black="é" bresult="1"><move>h8 i9</move></game></database>',
    "(;GM[4]CA[gb2312]PB[黑方];B[hh];W[resign])",
    'size;x;o;who;m1;m2;m3;m4;m5;winner\n3;a;b;O;="1";4;2;5;3,0;O\n3;a;b;X;1;4;2;5;3;X\n',
    "game,turn,cell,result\n1,1,1,ongoing\n1,2,5,ongoing\n1,3,9,X\n",
    '{"moves": [1, 4, 2, 5, 3], "board": "XXX/OO./...", "players": [{"mark": "O"}, {"name": "a"}]}\n',
    "XO./.../... o\nXO./X../... o\n",
    "  A B C\n1 X . O\n2 O . .\n3 X X .\n",
    "(;GM[4]PB[a]PW[b]RE[B+R]TE[time];B[hh]C[book];W[ii]C[White resigns])",
    "size,moves,black,white,termination,book,pair\n3,1 4 2,a,b,crash,2,\n3,1 4 4,b,a,,2,7\n",
    "game,size,move,mark,agent,valid\n1,3,1,X,a,1\n1,3,5,O,b,1\n1,3,5,X,a,0\n",
    '{"board": "h8i9", "played": "g9"}\n{"size": 3, "moves": [5, 1], "played": {"row": 0, "col": 2}}\n',
    "board,played\nX../.../...,5\nX../.O./...,0\n",
    "h8i9g10,g9,0\nh8i9,g10,2\n",
    "-2,-9, -1,-9, 1,-9\n0,0, 1,-1\n",
]
PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t ,;|\"'[]{}()#/*-.:?x0135\0\xff"),
    *(b"\n\n", b"20", b"-1", b"1e99", b"9" * 5000, b"null", b"NaN", b"/*", b"\\ud800", "²٣\xa0".encode()),
    *(letter.encode() for letter in "\u0130\u0131\u017f\u212aß²٣"),  # odd in case, or as digits
    *(b"size", b"moves", b"board", b"game", b"turn", b"k", b"player", b'"k":', b'"size":', b"row,col"),
    *(
        b"h8",
        b"(;",
        b"];W[",
        b"<game ",
        b"</move>",
        b"<!--",
        b"&a;",
        b"\\",
        b" k=5",
        b" variant=",
        b"white",
        b"1.",
    ),
]


def samples_for(target):
    if target in READERS:
        return [text for text in text_samples() if reader_of(text) is READERS[target]]
    return OTHER_TARGETS[target]()


def reader_of(text):
    with suppress(InvalidRecord):
        return next((each for each in FORMATS if each.sniff(Text(text, name="sample.rec"), Options())), None)
    return None


def text_samples():
    games = [gomoku_game(random.Random(seed))[:14] for seed in range(3)]
    texts = [*kinds.THREE_GAMES.values(), *kinds.TWO_BOARDS.values(), *kinds.DAMAGED, *OTHER_TEXTS]
    texts += [written(writer, games) for writer in WRITERS.values()]
    writers = *logs.READ.values(), *logs.REFUSED.values(), *logs.BOARDS.values()
    texts += [write(logs.archive(0)[:6]) for write in writers]
    return [text.encode() for text in texts + [case[0] for case in kinds.DOUBTFUL]]


def archive_samples():
    text = kinds.lines("{n} {moves}").encode()
    samples = [pack(text) for pack in (gzip.compress, bz2.compress, lzma.compress, zstandard.compress)]
    samples += [text.decode().encode(encoding) for encoding in ("utf-16", "utf-32", "utf-16-be")]
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        samples.append(zipped({"a.txt": text, "é/b.gz": samples[0], "c": samples[-1]}, method))
    for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=form) as tar:
            for name, content in (("é" * 90, text), ("b", samples[8])):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        samples += [buffer.getvalue()[:5000], gzip.compress(buffer.getvalue())]
    return samples


def workbook_samples():
    workbook = openpyxl.Workbook()
    for row in (("size", "moves"), (3, "1 4 2 5 3"), (3.0, None)):
        workbook.active.append(row)
    workbook.save(buffer := io.BytesIO())
    return [buffer.getvalue()]


def parquet_samples():
    rows = [
        {"size": 3, "moves": moves, "by": {"name": "é"}, "pairs": [[0, 1]]} for _, moves in (kinds.A, kinds.B)
    ]
    return [parquet_file(rows, compression=method) for method in ("none", "snappy")]


def compiled_samples():
    kinds = [(kind, spelling) for kind in ("csv", "jsonl") for spelling in scanned.SPELLINGS]
    tables = [scanned.archive(random.Random(seed), *kind, damage=0.01) for seed, kind in enumerate(kinds)]
    return tables + [
        scanned.gomoku_archive(random.Random(kind), kind, damage=0.01) for kind in scanned.GOMOKU
    ]


OTHER_TARGETS = {
    "archives": archive_samples,
    "workbook": workbook_samples,
    "parquet": parquet_samples,
    "compiled": compiled_samples,
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mutated(rng, data, samples):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randint(0, len(data))
        end = min(len(data), start + rng.choice([0, 1, 1, 2, 8, 40, len(data)]))
        other = rng.choice(samples)
        words = re.findall(rb"\w+", data[:2000]) or PIECES
        choices = [b"", rng.choice(PIECES), rng.choice(words), rng.randbytes(end - start)]
        choices += [
            other[rng.randint(0, len(other)) :][:100],
            data[start:end][:200] * rng.choice([2, 30, 500]),
        ]
        data = data[:start] + rng.choice(choices) + data[end:]
    return data


def with_mutated_member(rng, data, samples):
    """Damage behind the checksums, so that it reaches the workbook's parser."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = rng.choice(sorted(members))
    return zipped(members | {name: mutated(rng, members[name], samples)})


def random_options(rng):
    choices = {"layout": LAYOUTS, "size": (3, 20), "base": (0, 1), "k": (3, 5), "tiles": ("1,-1,0", "a,b,")}
    choices |= {
        "variant": ("exact", "caro"),
        "encoding": ("utf-16", "cp1251"),
        "only": ("size=3", "player=x"),
    }
    columns = "moves=column2", "turn=game", "board=moves", "size=id", "sector=move", "altair_name=id"
    choices |= {"illegal": ("forfeit",), "column": (*columns, "played=moves", ("game=game", "game=size"))}
    return {
        name: rng.choice(values)
        for name, values in choices.items()
        if rng.random() < (0.3 if name == "illegal" else 0.06)
    }


def try_one(target, data, options):
    if target == "compiled":  # it must store what the plain reader does
        parts = parts_of(data, **options)
        assert batched(parts, compiled=True) == batched(parts, compiled=False)
        return
    read(data, **options)
    read_batches(parts_of(data, **options), compiled=False)
    if target in ("jsonl", "grid", "cells"):
        try:
            parse_board(data.decode(errors="replace"), Options(**options))
        except InvalidRecord as error:
            error.reason.encode()


def hang(*_):
    raise KeyboardInterrupt("hang")  # not an Exception, which a reader might take for bad content


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=[*READERS, *OTHER_TARGETS])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    target, rng = arguments.target, random.Random(arguments.seed)
    samples = samples_for(target)
    try_one(target, samples[0], {})  # compiling is no hang
    signal.signal(signal.SIGVTALRM, hang)
    failures, runs, deadline = set(), 0, time.process_time() + arguments.seconds
    while time.process_time() < deadline:
        sample, options = rng.choice(samples), random_options(rng)
        inside = sample.startswith(b"PK") and rng.random() < (0.8 if target == "workbook" else 0.4)
        data = (with_mutated_member if inside else mutated)(rng, sample, samples)
        runs += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
        try:
            try_one(target, data, options)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (place.filename, place.lineno)) not in failures:
                failures.add(kind)
                Path(saved := f"fuzz-{target}-{runs}.bin").write_bytes(data)
                print(f"{saved} {options}: {error!r:.100} at {place.filename}:{place.lineno}", flush=True)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(
        f"{target}: {runs:,} inputs in {time.process_time():.0f} s of CPU, {len(failures)} kinds of failure"
    )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
