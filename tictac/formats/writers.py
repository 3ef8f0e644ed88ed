"""Judged games as Gomocup records and as SGF, which the readers read back."""

import re
from collections.abc import Mapping
from typing import Any

from tictac.rules import Termination, Variant, Verdict

NO_OPENING = "opening=0"  # in the trailer of a `.psq` record: its result counts from the first stone

_GOMOKU_K = 5
_LEAGUES = {variant: variant.definition.leagues[0] for variant in Variant}
_PSQ_RESULTS = {Verdict.STALE: "0", Verdict.ALTAIR: "1", Verdict.EZIO: "2"}
_SGF_RESULTS = {Verdict.STALE: "0", Verdict.ALTAIR: "B+", Verdict.EZIO: "W+"}
_SGF_CAUSES = {
    Termination.RESIGNED: "R",
    Termination.TIME: "T",
    Termination.ILLEGAL: "F",
    Termination.CRASH: "F",
}


def psq(game: Mapping[str, Any]) -> str:
    """A `.psq` record of a game's fields. Its result is what the game claims, or else its verdict."""
    size = game["size"]
    moves = [f"{(sector - 1) % size + 1},{(sector - 1) // size + 1},0" for sector in game["moves"]]
    names = [_psq_name(game[side]) for side in ("altair_name", "ezio_name")]
    result = _PSQ_RESULTS.get(game["claimed"] or game["verdict"], "?")
    trailer = ["-1", f"{result},{_LEAGUES[game['variant']]}", *[f"k={game['k']}"] * _has_unusual_k(game)]
    if result == "2" and len(moves) % 2:  # or it might be a forfeit by Ezio right after a set opening
        trailer.append(NO_OPENING)
    trailer += [f"{name}={value}" for name, value in _unseen(game).items() if name != "pair"]
    return "\n".join([f"Piskvorky {size}x{size}, 11:11, 0", *moves, *names, *trailer, ""])


def sgf(game: Mapping[str, Any]) -> str:
    """An SGF game tree of a game's fields, on one line. Its result is chosen as for `psq`."""
    size, result = game["size"], _SGF_RESULTS.get(game["claimed"] or game["verdict"])
    root = {
        "FF": 4,
        "GM": 4,
        "CA": "UTF-8",
        "SZ": size,
        "RU": _LEAGUES[game["variant"]],
        "K": game["k"] if _has_unusual_k(game) else None,
        "PB": game["altair_name"],
        "PW": game["ezio_name"],
        "RE": result and result + _SGF_CAUSES.get(game.get("termination", ""), "") * result.endswith("+"),
        **{name.upper(): value for name, value in _unseen(game).items()},
    }
    properties = "".join(
        f"{name}[{_sgf_text(str(value))}]" for name, value in root.items() if value is not None
    )
    moves = (divmod(sector - 1, size) for sector in game["moves"])
    nodes = "".join(
        f";{'BW'[turn % 2]}[{chr(97 + col)}{chr(97 + row)}]" for turn, (row, col) in enumerate(moves)
    )
    return f"(;{properties}{nodes})\n"


def _unseen(game: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a game that need writing out, as neither its moves nor the usual headers show them."""
    names = ("book", "pair", *["termination"] * (game.get("verdict") == Verdict.UNFINISHED))
    return {name: game[name] for name in names if game.get(name)}


def _has_unusual_k(game: Mapping[str, Any]) -> bool:
    return bool(game["k"] != min(game["size"], _GOMOKU_K))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text).strip()


def _psq_name(name: str | None) -> str:
    """The format has no escapes, so a name loses what would make it a move or another part of a record."""
    text = _one_line(name or "")
    text = text.replace(",", " ") if re.search(r"^,|[\d\s],", text) else text
    return f"({text})" if re.match(r"(?i)-1$|```|\W*piskvor|-?\d+\s*;", text) else text or "?"


def _sgf_text(text: str) -> str:
    return re.sub(r"[\\\]\[]", r"\\\g<0>", _one_line(text))
