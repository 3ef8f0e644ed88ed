"""One stored game or board, whole: its result, and what was submitted."""

from dataclasses import dataclass

from tictac.errors import InvalidRecord
from tictac.judging.single import judge
from tictac.judging.text import parse_game
from tictac.segments import Boards, Games
from tictac_db.database import Database
from tictac_db.errors import NotFound
from tictac_db.queries import kinds
from tictac_db.queries.filters import Filters
from tictac_db.queries.originals import find_original, results_for
from tictac_db.records import MistakeRecord, MoveRecord, VerdictRecord


@dataclass(slots=True)
class StoredGame(VerdictRecord):
    moves: list[int]
    winning_line: list[int]  # its sectors; empty without a winner
    mistakes: list[MistakeRecord]


@dataclass(slots=True)
class StoredBoard(MoveRecord):
    tiles: list[list[int]]


def show(database: Database, filters: Filters, record: int) -> StoredGame | StoredBoard:
    original = find_original(database, filters, record)
    segment = original.segment
    if isinstance(segment, Games):
        for verdict in results_for(database, kinds.VERDICTS, original):
            size, moves = parse_game(segment.text, segment.k, segment.base)
            line = list(judge(size, moves, segment.k).winning_line)
            mistakes = results_for(database, kinds.MISTAKES, original)
            return StoredGame(**verdict.as_dict(), moves=moves, winning_line=line, mistakes=mistakes)
    elif isinstance(segment, Boards):
        for move in results_for(database, kinds.MOVES, original):
            return StoredBoard(
                **move.as_dict(), tiles=[list(map(int, row)) for row in segment.states[0].board]
            )
    what = f"record {record} of {original.file_name} in job {original.job}"
    for reject in results_for(database, kinds.REJECTS, original):
        raise InvalidRecord(reject.code, f"{what} is a reject: {reject.reason}")
    raise NotFound(f"{what} has no result yet")
