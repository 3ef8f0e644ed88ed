"""Who won and how, by a result in words or a score: `won by Bob`, `White resigned`, `B+R`, `1-0`.

Each word is given a letter for its part in the sentence. The few sentences that leave no doubt are patterns
over those letters. Any other text names no winner.
"""

import re
from functools import lru_cache

from tictac.rules import Termination

DRAW = "draw"
X_NAMED, O_NAMED = "X's name", "O's name"
SCORES = ("1-0", "0-1")

# The ways to tell the two sides apart. The first of each pair usually begins.
COLOURS, MARKS, NUMBERS, ORDER = ("black", "white"), ("x", "o"), ("1", "2"), ("altair", "ezio")
PAIRS = (COLOURS, MARKS, NUMBERS, ORDER, SCORES, (X_NAMED, O_NAMED))

_LONGEST = 300
_OPPONENT = dict(PAIRS) | {second: first for first, second in PAIRS}
_SIDE_WORDS = {
    "black": "black b 黑 黑方 黑棋",
    "white": "white w 白 白方 白棋",
    "x": "x cross crosses",
    "o": "o nought noughts",
    "1": "player1 p1 playerone",
    "2": "player2 p2 playertwo",
    "altair": "altair first 1st",
    "ezio": "ezio second 2nd",
}
_SIDES = {word: side for side, words in _SIDE_WORDS.items() for word in words.split()}

# Besides these, `n` is a player's name, `s` a side, and `?` any other word.
_PART_WORDS = {
    "W": "win wins won victorious 胜 勝",
    "N": "winner victor victory",
    "V": "beat beats beaten defeats defeated",
    "L": "lose loses lost loss loser resign resigns resigned forfeits forfeited concedes conceded surrenders "
    "surrendered crashed disconnected disqualified timed out 负 負",
    "R": "resignation forfeit timeout time",
    "D": "draw drawn tie tied stale stalemate jigo 和 平",
    "b": "by",
    "f": "for",
    "t": "to",
    "o": "of",
    "i": "in on after with at via as",
    "!": "no not nor neither never if",
    ":": ", ; : ! = ) ] } – — \uff0c \uff1a",
    "(": "( [ {",
    "": "a the is was has it s game match over player ends ended goes ran 方 棋 局 获",
    **{mark: mark for mark in ".+-"},
}
_PARTS = {word: part for part, words in _PART_WORDS.items() for word in words.split()}

_IDEOGRAPHS = "\u3400-\u9fff"  # these are written without spaces
_WORD = re.compile(rf"[^\W_{_IDEOGRAPHS}]++|[^\s_]")
_JOINED = re.compile(r"(?:player)?(\w+?)(wins?|won)|(winner|win)(\w+)")
_SCORE = re.compile(
    r"(?:(1 ?[-:–] ?0)|(0 ?[-:–] ?1)|(?:1/2|½|0[.,]5) ?[-:–] ?(?:1/2|½|0[.,]5))(?![\d:/-]|\.\d)"
)
_BARE_DRAWS = frozenset({"1/2", "½", "d", "cat", "catsgame", "cats game", "cat's game", "cats_game"})

# Next to an unknown word, a side may be a part of some name, as in `Malcolm X` and `O'Neil`.
_WHO = r"((?<!!)n|(?<![?!])(?<!\?[-.])s)"
_ENDS = r"(?=[:(bi]|\.?$)"
_WHOM = rf"([ns]){_ENDS}"
_WINS = (
    rf"{_WHO}(?:\(\?++:)?[-:(]*+(?:W(?!b[ns]{_ENDS})|N(?!:*+[ns]{_ENDS}))",  # Bob wins
    rf"{_WHO}V[ns]",  # Bob beat Ann
    rf"(?<!!)[WN](?:iR)?[-:]*+[bft]?:?{_WHOM}",  # won by Bob
    rf"Lt{_WHOM}",  # lost to Bob
    r"^([ns])(?:[.:]?$|\+|[bi]R|\([Rs])",  # Bob; B+R; Bob on time
)
_LOSES = (
    rf"{_WHO}(?:-?[LR]|Vb[ns])",  # Bob resigned
    rf"(?:^L[:bf]|^Rb|Ro){_WHOM}",  # lost by Bob
)
_DECIDED = re.compile("|".join(_WINS + _LOSES))
_DRAWN = re.compile(r"(?<![?!])D(?:[:(.bi]|$)")

# The first that fits counts, so `time forfeit` is a loss on time. SGF writes `B+R`, `B+T` and `B+F`.
_CAUSES = {
    Termination.RESIGNED: r"^[bw] \+ r$|resign|conced|surrender|认 输|投 了",
    Termination.TIME: r"^[bw] \+ t$|time ?(?:d ?)?out|outoftime|time\b|超 时",
    Termination.CRASH: r"crash|disconnect|stalled|error\b|exception",
    Termination.FORBIDDEN: r"forbidden|foul\b|禁 手",
    Termination.ADJUDICATED: "adjudicat",
    Termination.ILLEGAL: r"^[bw] \+ f$|illegal|invalid(?: move|$)|rules infraction|forfeit",
}
_STATED_CAUSES = {
    cause: re.compile(rf"(?<!\bno )(?<!\bnot )\b(?:{words})") for cause, words in _CAUSES.items()
}


def side_word(text: str) -> str | None:
    """The word of `PAIRS` that a text such as `Black`, `player X` or `P2` stands for."""
    word = re.sub(r"[\W_]", "", text[:_LONGEST].lower())
    return _SIDES.get(word) or _SIDES.get(word.removeprefix("player").removesuffix("player"))


def words_of(text: str) -> list[str]:
    """A text's words and punctuation marks, without their letter case."""
    return _WORD.findall(text.casefold().replace(" - ", " – "))


def is_notation(text: str) -> bool:
    """Whether a result in lower case is a score or SGF's `b+r`, in which no player's name is looked for."""
    return bool(_SCORE.fullmatch(text)) or text.startswith(("b+", "w+"))


def winner_in(text: str, x_name: str | None, o_name: str | None) -> str | None:
    """The word of `PAIRS` for the side that won, or DRAW. A player's name counts before any other meaning."""
    return _winner(*_with_its_names(text, x_name, o_name))


def termination_in(text: str, x_name: str | None = None, o_name: str | None = None) -> Termination | None:
    """How a game ended, if the text tells what the field cannot show. A player may be called `Crash`."""
    return _termination(*_with_its_names(text, x_name, o_name))


def _with_its_names(text: str, *names: str | None) -> tuple[str | None, ...]:
    """The arguments for the cached functions: the text, and None for each name that it lacks.

    Most results hold no name, so one cached answer then serves all players.
    """
    text = text[:_LONGEST].casefold()
    return text, *(name if name and name.casefold() in text else None for name in names)


@lru_cache(maxsize=4096)
def _termination(text: str, *names: str | None) -> Termination | None:
    words = " ".join(words_of(text))
    for name in () if is_notation(text) else filter(None, names):
        words = f" {words} ".replace(f" {' '.join(words_of(name))} ", " ? ").strip()
    return next((cause for cause, stated in _STATED_CAUSES.items() if stated.search(words)), None)


@lru_cache(maxsize=4096)
def _winner(text: str, x_name: str | None, o_name: str | None) -> str | None:
    if text in _BARE_DRAWS:
        return DRAW
    parts, sides = _sentence(text, None, None) if is_notation(text) else _sentence(text, x_name, o_name)
    if (found := _DECIDED.search(parts)) and (pattern := found.lastindex):
        side = sides[found.start(pattern)]
        return side if pattern <= len(_WINS) else _OPPONENT.get(side or "")
    if score := _SCORE.match(text):
        return SCORES[score.lastindex - 1] if score.lastindex else DRAW
    return DRAW if _DRAWN.search(parts) else None


def _sentence(text: str, x_name: str | None, o_name: str | None) -> tuple[str, list[str | None]]:
    """The text as one letter for each word (see `_PART_WORDS`), and the side that each word names."""
    x_words, o_words = words_of(x_name or ""), words_of(o_name or "")
    players: list[tuple[list[str], str | None]] = [(x_words, X_NAMED), (o_words, O_NAMED)]
    players = [(x_words, None)] if x_words == o_words else sorted(players, key=lambda each: -len(each[0]))
    words, at = words_of(text), 0
    found: list[tuple[str, str | None]] = []
    while at < len(words):
        named = [(name, side) for name, side in players if name and words[at : at + len(name)] == name]
        if named:
            found.append(("n", named[0][1]))
        elif at and (side := _SIDES.get(words[at - 1] + words[at])) in NUMBERS:  # `player 1`
            found.append(("s", side))
        else:
            found += [
                ("s", _SIDES[word]) if word in _SIDES else (_part(word), None) for word in _apart(words[at])
            ]
        at += len(named[0][0]) if named else 1
    found = [each for each in found if each[0]]
    return "".join(part for part, _ in found), [side for _, side in found]


def _part(word: str) -> str:
    return _PARTS.get(word, "?" if word.isalnum() else "")


def _apart(word: str) -> list[str]:
    """The words that run together in `BlackWins` or `PlayerX`."""
    joined = _JOINED.fullmatch(word)
    pieces = list(filter(None, joined.groups())) if joined else [word.removeprefix("player")]
    return pieces if not _SIDES.keys().isdisjoint(pieces) else [word]
