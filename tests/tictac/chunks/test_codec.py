import pytest
import zstandard

from tictac.chunks.codec import UnknownChunkVersion, pack, unpack
from tictac.chunks.segments import Segment
from tictac.engine.board_state import BoardState
from tictac.formats.entries import Entry, Fault, read_entries
from tictac.formats.plays import Play
from tictac_db.migrations.old_chunks import converted

PARTS = [
    (1, Segment(1, range(1, 9, 2), b"3 5 1\n3 1 2\n3 2\n3 4\n", "one")),
    (1, Segment(5, [12], "(;PB[é]\r;B[hh])\n".encode(), "another")),
    (2, Segment(1, [2, 7], b"4 0 1\n4 2\n", "one")),
]


def test_a_chunk_comes_back_as_it_was_packed():
    assert unpack(pack(PARTS)) == PARTS


def test_version_1_is_converted():
    content = (
        '[["games",1,1,1,[1,5,2],12,null,1,null],'
        '["rejects",1,3,0,[5],[["no_moves","the size is followed by no moves"]]],'
        '["games",2,1,0,[2],6,3,0,["{\\"id\\":\\"é\\"}"]],'
        '["boards",3,1,0,[1],[[[[0,0,3],[0,3,0],[0,0,5]],"O",null,null,null,9,null]],null]]\n'
        "3 5 1\n3 1 2\n4 0 1\n"
    )
    parts = unpack(converted(b"\1" + zstandard.compress(content.encode())))
    places = [(file, segment.first, list(segment.lines)) for file, segment in parts]
    assert places == [(1, 1, [1, 3]), (1, 3, [5]), (2, 1, [2]), (3, 1, [1])]
    assert [Entry.from_json(entry.to_json()) for _, segment in parts for entry in read_entries(segment)] == [
        Entry(Play(3, [5, 1], 3, "freestyle")),
        Entry(Play(3, [1, 2], 3, "freestyle")),
        Entry(Fault("no_moves", "the size is followed by no moves")),
        Entry(Play(4, [1, 2], 3, "freestyle"), {"id": "é"}),
        Entry(BoardState([[0, 0, 3], [0, 3, 0], [0, 0, 5]], "O", nodes=9)),
    ]


def test_a_newer_version_is_refused():
    with pytest.raises(UnknownChunkVersion, match="upgrade tictac"):
        unpack(b"\4" + pack(PARTS)[1:])


def test_a_split_keeps_numbers_and_lines():
    assert Segment(7, [2, 4, 9], b"3 1\n3 2\n3 3\n", "one").split(2) == (
        Segment(7, [2, 4], b"3 1\n3 2\n", "one"),
        Segment(9, [9], b"3 3\n", "one"),
    )
