"""What columns and JSON keys are called, in the form that `key` gives."""

import re
from functools import lru_cache

from tictac.formats.spelling import plain_characters

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Each in order of preference.
SIZE = _words(
    "size boardsize fieldsize gridsize sizen n boardn dimension dimensions dim sidelength boardwidth width "
    "größe grösse groesse taille tamaño tamano tamanho dimensione размер"
)
K = _words("k winlength kinarow inarow winlen connect towin runlength linelength wincondition winninglength")
MOVES = _words(
    "moves movesequence moveseq movelist movehistory moveorder movesplayed gamemoves movestring sequence "
    "sectors history actions plays positions turns simulation record transcript züge zuege coups jugadas ходы"
)
BOARD = _words("board boardstate state position grid field cells tiles squares gamestate finalboard fen")
PLAIN_GAME_ID = _words(
    "gameid game gameno gamenumber gamenum gameindex gameidx gameuuid gid matchid match matchno episode "
    "episodeid simulationid simulation simid sim sessionid session battle battleid partie"
)
GAME_ID = (*PLAIN_GAME_ID, "id", "round", "run")
PLAIN_ORDER = _words(
    "moveid moveno movenumber movenum moveindex moveidx movenr movecount moveorder turnnumber turnno turnnum "
    "turnid turnindex ply step stepno turn seq sequence order timestep t"
)
ORDER = (*PLAIN_ORDER, "move", "round", "timestamp")
CLOCK = _words("id rowid timestamp ts createdat playedat")
SECTOR = _words(
    "sector cell square position pos action movepos moveposition cellindex location spot move field"
)
ROW = _words("row moverow rowindex rowidx r y movey posy")
COLUMN = _words("col column movecol movecolumn colindex columnindex colidx c x movex posx")
PLAIN_SIDE = _words("player mark symbol side piece marker colour color currentplayer mover")
SIDE = (*PLAIN_SIDE, "turn")
VAGUE_TO_MOVE = _words("next turn side")
TO_MOVE = (
    *_words("player tomove sidetomove playertomove toplay nextplayer currentplayer whoseturn"),
    *VAGUE_TO_MOVE,
)
LABEL = _words("winner result outcome class label target bestmove score value reward")

# What stands beside the number in the names of numbered columns.
MOVE_STEMS = _words("move moves m mv turn ply step t play action sector zug coup jugada ход")
CELL_STEMS = _words("cell cells square sq pos position tile board box field spot c s p b")
AUTOMATIC_STEMS = _words("v x col column var unnamed f feature")

_ROWS = {"t": 0, "top": 0, "upper": 0, "m": 1, "middle": 1, "mid": 1, "center": 1, "b": 2, "bottom": 2}
_COLUMNS = {"l": 0, "left": 0, "m": 1, "middle": 1, "mid": 1, "c": 1, "center": 1, "r": 2, "right": 2}
PLACES = {
    row + col + suffix: (_ROWS[row], _COLUMNS[col])
    for row in _ROWS
    for col in _COLUMNS
    for suffix in ("", "square")
}

KNOWN = frozenset((*SIZE, *K, *MOVES, *BOARD, *GAME_ID, *ORDER, *SECTOR, *ROW, *COLUMN, *SIDE, *PLACES))


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    name = re.sub(r"(?<=\w)\s*[(\[][^)\]]*[)\]]\s*$", "", plain_characters(name).lower())
    return re.sub(r"[\W_]", "", name.replace("#", "no") if name.strip().endswith("#") else name)


def key(name: str) -> str:
    """`Board Size`, `board_size` and `boardSize (n)` are one name."""
    return _key(name[:100])


def numbered(name: str) -> tuple[str, int] | None:
    """The stem and number of `move3`, `3rd move`, `third_move` or `p1_move3`."""
    name = key(name)
    for number, word in enumerate(_ORDINALS, 1):
        name = name.replace(word, str(number))
    found = re.fullmatch(r"((?:p|player)[12]\D+|\D*)(\d+)(?:st|nd|rd|th)?(\D*)", name)
    return (found[1] + found[3], int(found[2])) if found else None
