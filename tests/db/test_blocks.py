"""Whatever records go into blocks come back the same, from the decoder and from the SQL views."""

import json
import random
from contextlib import closing

import numpy as np
import pytest

from tests.support.deployment import Deployment
from tictac.records import GAMES, MISTAKES, MOVES, REJECTS, frames
from tictac.records.batches import Batch, Lists, Tags, Texts
from tictac_db.bootstrap import open_database
from tictac_db.results.blocks.decoder import decode
from tictac_db.results.blocks.encoder import encode
from tictac_db.results.blocks.layout import LAYOUTS, Shape, shape_of
from tictac_db.results.storing import ChunkRows

KINDS = [GAMES, MOVES, MISTAKES, REJECTS]
TEXTS = [
    "",
    "a",
    "red",
    "é\t\\\"'%",
    "null",
    "𝔛 名",
    "line\nbreak",
    "x" * 300,
    "x" * 16,
    "x" * 15,
    "x" * 8,
    "y" * 70_000,
]
FILES = 3


def random_records(kind, seed):
    """Each seed has its own mix: a column is constant, narrow or wide, and mostly null or never."""
    chance = random.Random(seed)
    count = chance.choice([1, 2, 257, 700])
    spreads = {name: chance.choice([1, 3, 400]) for name in kind.fields}
    nulls = {name: chance.choice([0, 0.5, 0.995, 1]) for name in kind.fields}
    steps = chance.choice([[1], [1, 2], [1, 70_000], [1, 2**34]])

    def text():
        return chance.choices([*TEXTS, str(chance.random())], [9] * 11 + [0.2, 20])[0]

    def value(field, size):
        if field.optional and chance.random() < nulls[field.name]:
            return None
        if field.words:
            return chance.choice(field.words[: spreads[field.name]])
        if field.name == "tags":
            return {name: text() for name in sorted(chance.sample(TEXTS[:-1], chance.randint(1, 3)))}
        if field.type == list[int]:
            return chance.sample(range(1, size**2 + 1), chance.randint(1, size**2))
        if field.name == "tiles":
            return [chance.choices([0, 3, 5, 30, 50, 100], k=size) for _ in range(size)]
        if field.type is float:
            return chance.randrange(spreads[field.name]) / 400
        return text() if field.type is str else 1 - field.shift + chance.randrange(spreads[field.name])

    number = line = 0
    for file in sorted(chance.choices(range(1, FILES + 1), k=count)):
        number, line = number + chance.choice(steps), line + chance.choice(steps)
        size = chance.choice([3, 4, 20][: spreads.get("size", 1)])
        record = {name: value(field, size) for name, field in kind.fields.items()}
        given = {"job": seed, "file": f"file {file}", "game": number, "board": number, "size": size}
        given |= {"line": record["line"] and line} if "line" in record else {}
        yield number, record | {name: each for name, each in given.items() if name in record}


def batch_of(kind, numbered):
    numbers, records = zip(*numbered, strict=True)
    batch = Batch(record=np.array(numbers), file=np.array([int(each["file"][-1]) for each in records]))
    for name, field in kind.fields.items():
        values = [record[name] for record in records]
        if field.column not in ("job", "file", "record"):
            batch[name] = {
                Shape.NUMBER: lambda values, field=field: np.array([field.encode(each) for each in values]),
                Shape.TEXT: Texts.of,
                Shape.TAGS: Tags.of,
                Shape.LIST: lambda values: Lists.of([np.ravel(each or []) for each in values]),
            }[shape_of(field)](values)
    return batch


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_decoding_undoes_encoding(kind):
    layout = LAYOUTS[kind.counter]
    for seed in range(40):
        numbered = list(random_records(kind, seed))
        blocks = encode(layout, batch_of(kind, numbered))
        nulls = [None] * len(blocks["count"])
        stored = {name: nulls for column in layout.shapes for name in layout.sql_columns(column)} | blocks
        stored |= {"job": [seed] * len(nulls), "file_name": [f"file {file}" for file in blocks["file"]]}
        frame = frames.of_batch(kind, decode(layout, stored, ["job", "file_name", *layout.shapes]))
        found = [record for some in frames.to_records(kind.record, frame) for record in some]
        assert found == [kind.record(**record) for _, record in numbered], seed


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_the_views_give_what_was_stored(kind, database_url, tmp_path):
    expected = []
    with closing(open_database(database_url)) as database, database.write() as connection:
        for seed in range(12):
            numbered = list(random_records(kind, seed))
            ChunkRows(seed, 1, {kind.counter: batch_of(kind, numbered)}).insert(connection)
            names = ", ".join(f"({seed}, {file}, 1, 'file {file}')" for file in range(1, FILES + 1))
            connection.exec_driver_sql(f"INSERT INTO tictac_files VALUES {names}")
            expected += [record for _, record in numbered]
    with closing(Deployment(tmp_path, database_url)) as site:
        rows = site.sql(f"SELECT * FROM {kind.name}")
    found = [dict(zip(kind.fields, row, strict=True)) for row in rows]
    for record in found:
        for name in (
            name for name, field in kind.fields.items() if shape_of(field) in (Shape.LIST, Shape.TAGS)
        ):
            if isinstance(record.get(name), str):  # as SQLite gives it
                record[name] = json.loads(record[name])
    assert sorted(map(canonical, found)) == sorted(map(canonical, expected))


def canonical(record):
    return json.dumps(record, sort_keys=True)
