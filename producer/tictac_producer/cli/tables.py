"""Records as an aligned table. Cells are never wrapped or cut, so a table can be searched and pasted."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.cells import cell_len

from tictac.rules import Status
from tictac_producer.cli.terminal import safe, styled

STATUS_WORDS = {Status.DRAW: "Draw", Status.GAME_OVER: "Game Over"}

_HIDDEN_WHEN_EMPTY = {
    "tags",
    "error",
    "fix",
    "mistakes",
    "progress",
    "seconds_left",
    "reason",
    "winner",
    "job",
}
_COLOURS = {
    **dict.fromkeys(("Altair", "X"), "cyan"),
    **dict.fromkeys(("Ezio", "O"), "magenta"),
    **dict.fromkeys(("done", "win", "yes"), "green"),
    **dict.fromkeys(("failed", "loss", "no", "Invalid"), "red"),
}


def table(names: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    columns = [
        _column(name, [row[name] for row in rows])
        for name in names
        if name not in _HIDDEN_WHEN_EMPTY or not rows or any(row[name] for row in rows)
    ]
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _column(name: str, values: list[Any]) -> list[str]:
    texts = [safe(text) for text in (name, *(_cell(name, value) for value in values))]
    width = max(map(cell_len, texts))
    numeric = any(type(value) in (int, float) for value in values)
    cells = []
    for index, text in enumerate(texts):
        padding = " " * (width - cell_len(text))
        shown = (
            styled(text, bold=True)
            if index == 0
            else styled(text, fg=_COLOURS[text])
            if text in _COLOURS
            else text
        )
        cells.append(padding + shown if numeric else shown + padding)
    return cells


def _cell(name: str, value: Any) -> str:
    if value is None or value == []:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Status):
        return STATUS_WORDS.get(value, value)
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(value, dict):
        return " ".join(f"{key}={text}" for key, text in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if name == "progress":
        return f"{int(value * 100)}%"
    return duration(value) if name in ("seconds_left", "oldest_waiting_seconds") else str(value)
