"""What derives from the declarations of options, filters and writers, or is held to them."""

import io
import re
from inspect import signature
from pathlib import Path
from typing import get_args

import pyarrow.parquet
import pytest

import tictac
from tictac.options import OPTIONS, advised_option
from tictac.query.filters import filters_of
from tictac.records import GAMES, KINDS, VERDICTS
from tictac_producer import Client
from tictac_producer.files.dry_run import Sample
from tictac_producer.output.export import RECORDS_PER_FRAME, WRITERS, Export

QUERIES = {kind.name: kind for kind in KINDS} | {
    **dict.fromkeys(["stats", "players", "pairs", "crosstable", "report", "review"], VERDICTS),
    **dict.fromkeys(["openings", "positions"], GAMES),
}


def keywords_of(method):
    """The names of its own parameters, and of those that its `**` is annotated with."""
    *own, rest = signature(getattr(Client, method)).parameters.values()
    return {each.name for each in own}, set(get_args(rest.annotation)[0].__annotations__)


@pytest.mark.parametrize("method", ["submit", "submit_stream", "submit_records", "best_move", "best_moves"])
def test_the_typed_options_are_those_declared(method):
    own, typed = keywords_of(method)
    assert typed == set(OPTIONS) - own


@pytest.mark.parametrize("method", QUERIES)
def test_the_typed_filters_are_those_declared(method):
    own, typed = keywords_of(method)
    declared = {each.name for each in filters_of(QUERIES[method])}
    declared |= {"tags"} if "tag" in declared else set()
    assert typed - {"limit", "sort", "on_progress"} == declared - own


@pytest.mark.parametrize(
    ("message", "option"),
    [
        ("the field's size is neither stated nor proven; give --size", "size"),
        ("no column is known to hold games; give --column moves=NAME, or --layout", "column"),
        ("the rule 'no --k' is unknown; give --variant to judge it by another", "variant"),
        ("the record's move \"it's --size\" is no sector", None),
        ("the member is a sparse file; pack without --sparse", None),
        ("move 2 repeats sector 1", None),
    ],
)
def test_a_message_advises_the_first_option_that_it_names_outside_quotes(message, option):
    assert advised_option(message) == option


def test_all_the_advice_of_the_readers_names_an_option():
    sources = "".join(path.read_text() for path in Path(tictac.__file__).parent.rglob("*.py"))
    advice = re.findall(r'"([^"\n]*\bgive --[^"\n]*)"', sources)
    assert len(advice) > 10
    assert [text for text in advice if not advised_option(text)] == []


def test_a_stored_reject_has_its_option_in_every_form(deploy):
    site = deploy()
    site.client.submit(site.write("a.txt", "h8 i9 j10\n"), site.write("b.txt", "3 1 2\n3 1 1\n"))
    rejects = site.client.rejects()
    assert [each.option for each in rejects] == ["size", None]
    assert [each.option for each in rejects.page(5).records] == ["size", None]
    assert rejects.to_arrow()["option"].to_pylist() == ["size", None]
    assert [each["option"] for each in site.records("rejects")] == ["size", None]


def test_parquet_that_is_written_in_pieces_reads_back_whole():
    lines = range(2 * RECORDS_PER_FRAME + 1)
    pieces = list(WRITERS["parquet"].write(Export.of(map(Sample, lines), Sample)))
    assert sum(map(bool, pieces)) > 2
    assert pyarrow.parquet.read_table(io.BytesIO(b"".join(pieces)))["line"].to_pylist() == list(lines)
