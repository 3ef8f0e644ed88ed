"""What each field of a record may be called, as a column or as a key."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import product

from tictac.formats.notation.tokens import plain_characters


def _side(*words: str, forms: str) -> str:
    return " ".join(form.format(word) for form in forms.split() for word in words)


_X, _O = ("altair", "x", "black", "1"), ("ezio", "o", "white", "2")
_NAME_FORMS = (
    "{}name player{}name {}playername {}player player{} p{}name p{} name{} {} player{}id {}id {}agent agent{}"
)
_FIRST_FORMS = "{}first {}starts {}started {}began {}goesfirst {}wentfirst is{}first"
_TURN_FORMS = "{}tomove {}toplay {}turn {}sturn is{}turn {}isnext {}next"
_MOVES_FORMS = "{}moves moves{} player{}moves p{}moves {}move move{} {}"
# Flags that state a variant: the one if they are false, and the one if they are true
RULE_FLAGS = {
    **dict.fromkeys(("renju", "isrenju"), ("freestyle", "renju")),
    **dict.fromkeys(("allowoverline", "allowoverlines", "overlinewins"), ("exact", "freestyle")),
}

# Each in order of preference, and as `key` writes it. `--column` takes the same fields.
_NAMES = {
    "size": "size boardsize fieldsize gridsize sizen n boardn dimension dimensions dim sidelength boardwidth "
    "width cols columns ncols numcols größe grösse groesse taille tamaño tamano tamanho dimensione размер",
    "height": "height boardheight rows nrows numrows",
    "k": "k winlength kinarow ninarow ninrow kinrow inarow inrow winlen connect connectn towin runlength "
    "linelength wincondition winninglength wincount winsize winstreak",
    "variant": "variant rule ruleset rules ru league gamevariant gamerule rulename rulesname "
    "rulesetname variantname ruletype rulestype mode gamemode gametype " + " ".join(RULE_FLAGS),
    "moves": "moves movesequence moveseq movelist movehistory moveorder movesplayed gamemoves "
    "movestring sequence sectors history actions plays positions turns simulation record transcript züge "
    "zuege coups jugadas ходы",
    "altair_moves": _side(*_X[:3], forms=_MOVES_FORMS) + " player1moves p1moves player1move p1move",
    "ezio_moves": _side(*_O[:3], forms=_MOVES_FORMS) + " player2moves p2moves player2move p2move",
    "first": "first firstplayer starter startingplayer startplayer whostarted whostarts whofirst startedby "
    "whowentfirst firstmoveby whobegan whobegins begins movesfirst movedfirst startingside firstside "
    "firstmover firsttomove goesfirst wentfirst starts started began opener firstmark startingmark firstturn",
    # Flags, which say the same as `first` and `player` do
    "x_first": _side("x", "black", "player1", "p1", forms=_FIRST_FORMS),
    "o_first": _side("o", "white", "player2", "p2", forms=_FIRST_FORMS),
    "x_to_move": _side("x", "black", forms=_TURN_FORMS),
    "o_to_move": _side("o", "white", forms=_TURN_FORMS),
    "altair_name": _side(*_X, forms=_NAME_FORMS).replace(" 1 ", " ") + " pb firstplayer first",
    "ezio_name": _side(*_O, forms=_NAME_FORMS).replace(" 2 ", " ") + " pw secondplayer second",
    "claimed": "claimed winner winnername result outcome verdict gameresult wonby re label status gamestatus",
    "termination": "termination te reason endreason terminationreason winreason ending endedby wintype",
    "book": "book booklength bookplies openinglength openingplies",
    "pair": "pair pairid",
    # In a log with one move a row
    "game": "gameid game gameno gamenumber gamenum gameindex gameidx gameuuid gid matchid match matchno "
    "episode episodeid simulationid simulation simid sim sessionid session battle battleid partie "
    "id round run",
    "turn": "moveid moveno movenumber movenum moveindex moveidx movenr movecount moveorder turnnumber turnno "
    "turnnum turnid turnindex ply step stepno turn seq sequence order timestep t move round",
    "sector": "sector cell square position pos action movepos moveposition cellindex location spot "
    "move field coordinate coord",
    "row": "row moverow rowindex rowidx r y movey posy",
    "col": "col column movecol movecolumn colindex columnindex colidx c x movex posx",
    "side": "player mark symbol side piece marker colour color stone currentplayer mover turn",
    "mover": "playername player name agent agentname model bot engine user username playerid mover",
    # Of a board
    "board": "board boardstate state position grid field cells tiles squares gamestate finalboard fen",
    "player": "player tomove sidetomove playertomove toplay nextplayer currentplayer whoseturn playerturn "
    "currentturn nextturn activeplayer next current active turn side",
    "last_player": "lastplayer lastmover previousplayer justplayed",
    "played": "played playedmove moveplayed playedsector playedsquare playedcell",
    "played_row": "playedrow playedy",
    "played_col": "playedcol playedcolumn playedx",
    "rules": "rules rulesname",
    **{option: option for option in ("strategy", "nodes", "seed")},
}
FIELDS = {field: tuple(names.split()) for field, names in _NAMES.items()}

# As likely to mean something else
VAGUE = frozenset({"id", "round", "run", "move", "next", "current", "active", "turn", "side"})
MODES = frozenset({"mode", "gamemode", "gametype"})  # these may name a variant, or a level or a time control
PLAYERS = ("altair_name", "ezio_name")
# The fields that come as one for X and one for O
_SIDED = (PLAYERS, ("altair_moves", "ezio_moves"), ("x_first", "o_first"))
_SEATS = {
    **{
        form.format(word): word
        for form in f"{_NAME_FORMS} {_MOVES_FORMS} {_FIRST_FORMS}".split()
        for word in _X + _O
    },
    "pb": "black",
    "first": "altair",
    "firstplayer": "altair",
    "pw": "white",
    "second": "ezio",
    "secondplayer": "ezio",
}
_SEAT_WITHIN = re.compile(r"black|white|(?:(?<=^player)|(?<=^p))[12](?!\d)")
_OPPOSITE = dict(zip(_X + _O, _O + _X, strict=True))
MOVE_STEMS = ("move", "m", "mv", "turn", "ply", "step", "t", "play", "action", "sector", "zug", "coup", "ход")
_VALIDITY = dict.fromkeys(("valid", "legal", "accepted"), True) | dict.fromkeys(
    ("invalid", "illegal", "rejected"), False
)
_LABELS = ("class", "target", "bestmove", "score", "value", "reward")

_ROWS = {"t": 0, "top": 0, "upper": 0, "m": 1, "middle": 1, "mid": 1, "center": 1, "b": 2, "bottom": 2}
_COLUMNS = {"l": 0, "left": 0, "m": 1, "middle": 1, "mid": 1, "c": 1, "center": 1, "r": 2, "right": 2}
PLACES = {
    row + col + suffix: (_ROWS[row], _COLUMNS[col])
    for row in _ROWS
    for col in _COLUMNS
    for suffix in ("", "square")
}
_EVERYDAY = ("termination", "book", "pair", "mover")  # their names are no sign of a header
KNOWN = frozenset(PLACES).union(_LABELS, *(FIELDS[field] for field in FIELDS if field not in _EVERYDAY))

_WRAPPERS = re.compile(
    r"^(?:(?:config(?:uration)?|settings|setup|options|param(?:eter)?s|rules|game|board|meta(?:data)?|info"
    r"|headers?|players|result|(?:board_?)?size)\.(?=\D)(?!name$|type$))+"
)
_UNIT = re.compile(r"(?<=\w)\s*[(\[][^)\]]*[)\]]\s*$")

Roles = Mapping[str, list[str]]


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A field's name in the form for comparing: `Board Size` and `config.boardSize` give `boardsize`."""
    name = _WRAPPERS.sub("", _UNIT.sub("", plain_characters(name[:100]).lower()))
    return re.sub(r"[\W_]", "", name.replace("#", "no") if name.strip().endswith("#") else name)


@lru_cache(maxsize=256)
def roles_of(names: tuple[str, ...], given: tuple[str, ...] = ()) -> Roles:
    """For each field, the names that could hold it, the best first. `given` is what `--column` says."""
    chosen: dict[str, list[str]] = {}
    for field, wanted in assignments(given):
        chosen.setdefault(field, []).extend(name for name in [find(wanted, names)] if name is not None)
    by_key: dict[str, list[str]] = {}
    for name in names:
        if not any(name in found for found in chosen.values()):
            by_key.setdefault(key(name), []).append(name)
    roles = {
        field: [name for choice in choices for name in by_key.get(choice, ())]
        for field, choices in FIELDS.items()
    }
    _seat_as_chosen(roles, chosen, by_key)
    if not all(chosen.get(field, roles[field]) for field in PLAYERS):
        for field in PLAYERS:  # `x` or `black` alone is more likely a column of the field, or a flag
            roles[field] = [name for name in roles[field] if "name" in key(name)]
    return roles | chosen


def _seat_as_chosen(roles: dict[str, list[str]], chosen: Roles, by_key: Roles) -> None:
    """Let the other fields follow a choice such as `altair_name=white`, which makes Black's fields Ezio's."""
    for pair, side in product(_SIDED[:2], (0, 1)):
        if not chosen.get(pair[side]) or not (word := seat(name := chosen[pair[side]][0])):
            continue
        x_word, o_word = (_OPPOSITE[word], word) if side else (word, _OPPOSITE[word])
        for x_field, o_field in _SIDED if x_word in _O else ():
            both = roles[x_field] + roles[o_field]
            for each, own in ((x_field, x_word), (o_field, o_word)):
                others = [found for found in roles[each] if seat(found) not in (x_word, o_word)]
                roles[each] = [found for found in both if seat(found) == own] + others
        other = pair[1 - side]
        twins = by_key.get(key(name).replace(word, _OPPOSITE[word]), [])  # `black_engine` for `white_engine`
        roles[other] = list(dict.fromkeys(twins + roles[other]))


def seat(name: str) -> str | None:
    """The word by which a field tells whose it is: `white` for `PW` and `white_engine`, `2` for `player2`."""
    within = _SEAT_WITHIN.search(key(name))
    return _SEATS.get(key(name), within[0] if within else None)


@lru_cache(maxsize=64)
def validity_flags(names: tuple[str, ...]) -> list[tuple[str, bool]]:
    """Those of a move's fields that say whether it was allowed, each with its value if it was."""
    flags = ((name, key(name).removeprefix("is")) for name in names)
    return [(name, _VALIDITY[word]) for name, word in flags if word in _VALIDITY]


def is_known(name: str) -> bool:
    """Whether a cell could name a field, or one of a numbered series."""
    return key(name) in KNOWN or (numbered(name) or ("",))[0] in (*MOVE_STEMS, *KNOWN)


def is_label(name: str) -> bool:
    """Whether a column has a known name, such as `result`, and so is no cell of a board."""
    return len(key(name)) > 1 and key(name).isalpha() and key(name) in KNOWN and key(name) not in PLACES


def assignments(given: tuple[str, ...]) -> list[tuple[str, str]]:
    """The two sides of each `A=B`."""
    return [(left.strip(), right.strip()) for left, _, right in (each.partition("=") for each in given)]


def find(wanted: str, names: tuple[str, ...]) -> str | None:
    """The name that a user means: as typed, or else in another letter case."""
    return (
        wanted if wanted in names else next((name for name in names if name.lower() == wanted.lower()), None)
    )


def numbered(name: str) -> tuple[str, int] | None:
    """The stem and number of `move3`, `3rd move` or `p1_move3`."""
    name = key(name)
    found = re.fullmatch(r"((?:p|player)[12]\D+|\D*)(\d+)(?:st|nd|rd|th)?(\D*)", name)
    return (found[1] + found[3], int(found[2])) if found else None
