"""The report: one page of HTML about a selection of games and boards, with no script and nothing to load."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from tictac import __version__
from tictac.engine.squares import square_name
from tictac.query.filters import Selection, filters_of
from tictac.records import MISTAKES, MOVES, VERDICTS, Kind
from tictac.records.listings import Listing
from tictac.records.summaries import OpeningRecord, PlayerRecord, StatsRow, Summary
from tictac.rules import Outcome, Status, Verdict
from tictac.wording import plural
from tictac_producer.client.queries import Queries
from tictac_producer.keywords import OnRead
from tictac_producer.output import svg
from tictac_producer.output.commentary import about_mistake
from tictac_producer.output.markup import Markup, element

ROWS = 50  # of each table; its caption says how many more there are
OPENINGS = 12
MISTAKES_LISTED = 20

_OF_BOARDS = (
    *("job", "file", "board", "size", "k", "player", "sector", "outcome", "estimate"),
    *("played", "grade", "distance", "difficulty"),
)
_ABOUT_MISTAKES = (
    "A change of outcome is proven. A losing move is one after which the game is proven lost, "
    "and a missed win one before which it was proven won."
)
_COUNTS = [verdict.lower() for verdict in Verdict]
_COLOURS = dict(zip(_COUNTS, (svg.ALTAIR, svg.EZIO, "#8b949c", "#dfb24a"), strict=True))
_HEAD = Markup("""<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #22272b; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem }
h1 { overflow-wrap: anywhere } h2 { margin: 2.2rem 0 .4rem } section > div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem 1rem .2rem 0; border-bottom: 1px solid #e3e6e9; text-align: left }
.number { text-align: right } .note { color: #59626a; margin: .3rem 0 }
svg { max-width: 100%; height: auto; vertical-align: middle } td svg { min-width: 12rem }
</style>""")


def render(queries: Queries, given: Mapping[str, Any], on_progress: OnRead) -> str:
    """The page for the filters of `verdicts`. A section that would be empty is left out.

    Only `job`, `file` and `since` apply to its rejects. It has no boards if a filter is one of games alone.
    """
    wording = Selection.of(VERDICTS, given).wording
    filters = {name: value for name, value in given.items() if _is_set(value)}
    filters["on_progress"] = on_progress
    verdicts = queries.stats(by=["size", "k", "variant"], **filters)
    games, boards = sum(row.games for row in verdicts), _count_boards(queries, filters)
    disputed = queries.verdicts(**{**filters, "disputed": True}, limit=ROWS)
    rejects = queries.rejects(
        filters.get("job"), file=filters.get("file"), since=filters.get("since"), limit=ROWS
    )
    sections: dict[str, Iterator[object]] = {}
    if games:
        sections |= {
            "Verdicts": _verdicts(verdicts),
            "Standings": _standings(queries.players(**filters)),
            "Mistakes": _mistakes(queries, filters),
            "Openings": _openings(queries.openings(**filters)),
            "Lengths": _lengths(queries.stats(by="length", **filters)),
            "Disputed games": _listed(
                disputed, "job", "file", "game", "altair_name", "ezio_name", "verdict", "claimed"
            ),
        }
    if boards:
        sections |= {
            "Outcomes": _outcomes(queries, filters, boards),
            "Played moves": _grades(queries, filters),
            "Boards": _listed(queries.moves(**filters, limit=ROWS), *_OF_BOARDS),
        }
    sections["Rejects"] = _listed(rejects, "job", "file", "line", "code", "reason")
    counts = {noun: count for noun, count in (("game", games), ("board", boards)) if count} or {"game": 0}
    nouns = " and ".join(f"{noun}s" for noun in counts)
    title = f"{nouns.capitalize()} with {wording}" if wording else f"All stored {nouns}"
    counted = " and ".join(plural(count, noun) for noun, count in counts.items())
    made = f"{counted}. Made by tictac {__version__} on {datetime.now(UTC):%Y-%m-%d}."
    contents = {name: list(content) for name, content in sections.items()}
    body = [
        element("h1", title),
        _notes([made, *disputed.warnings()]),
        [element("section", element("h2", name), content) for name, content in contents.items() if content],
    ]
    page = element("html", element("head", _HEAD, element("title", title)), element("body", body), lang="en")
    return f"<!doctype html>\n{page}\n"


def _is_set(value: object) -> bool:
    """Whether a filter selects anything. A 0 does, as in `length=0`."""
    return (
        len(value) > 0 if isinstance(value, list | tuple | dict) else value is not None and value is not False
    )


def _foreign(filters: Mapping[str, Any], kind: Kind) -> set[str]:
    """The filters that are given, and that this kind of record does not have."""
    return filters.keys() - {each.name for each in filters_of(kind)} - {"tags", "on_progress"}


def _count_boards(queries: Queries, filters: Mapping[str, Any]) -> int:
    # A board's `player` is a side, and no name.
    return 0 if _foreign(filters, MOVES) or filters.get("player") else queries.moves(**filters).count()


def _verdicts(rows: Summary[StatsRow]) -> Iterator[object]:
    yield _table([row.as_dict() | {"": _shares(row)} for row in rows])
    keys = (element("span", f"■ {name} ", style=f"color: {colour}") for name, colour in _COLOURS.items())
    yield element("p", keys)
    yield _notes(rows.notices)


def _standings(rows: Summary[PlayerRecord]) -> Iterator[object]:
    if not (shown := rows[:ROWS]):
        return
    low, high = min(0, *(row.elo_low for row in shown)), max(0, *(row.elo_high for row in shown))

    def error_bar(row: PlayerRecord) -> Markup:
        start, middle, end, zero = (
            5 + 190 * (elo - low) / (high - low) for elo in (row.elo_low, row.elo, row.elo_high, 0)
        )
        shapes = [
            element("path", d=f"M{zero:.1f} 0v16", stroke=svg.GRID),
            element("path", d=f"M{start:.1f} 4v8m0-4H{end:.1f}m0-4v8", stroke=svg.INK, fill="none"),
            element("circle", cx=middle, cy=8, r=3.5, fill=svg.ALTAIR),
        ]
        return _picture(200, 16, f"Elo {row.elo:.0f}, from {row.elo_low:.0f} to {row.elo_high:.0f}", shapes)

    yield _table(
        [
            {name: getattr(row, name) for name in ("player", "games", "wins", "draws", "losses")}
            | {"elo": f"{row.elo:.0f} ± {row.elo_high - row.elo:.0f}", "95% interval": error_bar(row)}
            | {"as Altair": _percent(row.altair_score), "as Ezio": _percent(row.ezio_score)}
            | {"forfeits": row.forfeits if any(each.forfeits for each in rows) else None}
            | {"mistakes a game": row.mistakes_per_game, "estimated accuracy": _percent(row.accuracy)}
            | {"group": row.group if rows[-1].group > 1 else None}
            for row in shown
        ]
    )
    yield _notes([*_more(len(rows) - ROWS), *rows.notices])


def _mistakes(queries: Queries, filters: Mapping[str, Any]) -> Iterator[object]:
    if foreign := _foreign(filters, MISTAKES):
        yield _notes([f"Mistakes cannot be selected by {' or '.join(sorted(foreign))}."])
        return
    if not (rows := queries.mistakes(by=["player", "side"], **filters)):
        yield _notes(rows.notices or ["None was found. `tictac review JOB` looks for them."])
        return
    rows.sort(key=lambda row: -row.mistakes)
    yield _table([row.as_dict() for row in rows[:ROWS]])
    yield _notes([*_more(len(rows) - ROWS), _ABOUT_MISTAKES])
    names = ("job", "file", "game", "move", "player")
    listed = [
        {name: getattr(each, name) for name in names} | {"mistake": about_mistake(each, each.size)}
        for each in queries.mistakes(**filters, limit=MISTAKES_LISTED)
    ]
    yield _table(listed)
    yield _notes(_more(sum(row.mistakes for row in rows) - len(listed)))


def _outcomes(queries: Queries, filters: Mapping[str, Any], boards: int) -> Iterator[object]:
    counts = {
        f"a proven {outcome}": queries.moves(**filters, status=Status.MOVE, outcome=outcome).count()
        for outcome in reversed(Outcome)
    }
    playable = queries.moves(**filters, status=Status.MOVE).count()
    counts |= {"not proven": playable - sum(counts.values()), "the game is over": boards - playable}
    yield _table(
        [
            {"for the side to move": name, "boards": count, "share": _percent(count / boards)}
            for name, count in counts.items()
            if count
        ]
    )


def _grades(queries: Queries, filters: Mapping[str, Any]) -> Iterator[object]:
    if not (rows := queries.accuracy(by=["size", "k", "outcome"], **filters)):
        return
    shares = ("accuracy", "accuracy_low", "accuracy_high")
    yield _table(
        [row.as_dict() | {name: _percent(getattr(row, name)) for name in shares} for row in rows[:ROWS]]
    )
    about = "Accuracy is the share of best moves among those that are not open, with its 95% interval."
    yield _notes([*_more(len(rows) - ROWS), about])


def _openings(rows: Summary[OpeningRecord]) -> Iterator[object]:
    if not rows:
        return
    first = rows[0]
    usual = [row for row in rows if (row.size, row.k, row.variant) == (first.size, first.k, first.variant)]
    games = sum(row.games for row in usual)
    rules = f"{first.size}×{first.size} with k {first.k}, {first.variant}"
    yield _notes([f"The first moves of the {games:,} games on {rules}."])
    labels = {row.sector: element("text", f"{row.games / games:.0%}", y=4, font_size=11) for row in usual}
    fills = {row.sector: f"rgba(23, 114, 125, {0.08 + 0.42 * row.games / first.games:.2f})" for row in usual}
    yield svg.field(first.size, labels, fills)
    names = ("sector", "games", *_COUNTS, "outcome")
    yield _table([_cells(row, names) | {"": _shares(row)} for row in usual[:OPENINGS]])
    yield _notes(_more(len(usual) - OPENINGS))


def _lengths(rows: Summary[StatsRow]) -> Iterator[object]:
    lengths = {row.length: Counter({name: getattr(row, name) for name in _COUNTS}) for row in rows}
    shortest, most = min(lengths), max(counts.total() for counts in lengths.values())
    span = max(lengths) - shortest + 1
    step, shapes = min(60, 720 / span), []
    for length, counts in sorted(lengths.items()):
        x, top = 10 + step * (length - shortest), 170.0
        for name, count in (+counts).items():
            top -= (height := 150 * count / most)
            tip = element("title", f"{length} moves, {name}: {count:,}")
            shapes.append(
                element("rect", tip, x=x, y=top, width=step * 0.85, height=height, fill=_COLOURS[name])
            )
        if step > 40 or counts.total() == most:
            shapes.append(element("text", f"{counts.total():,}", x=x + step * 0.42, y=top - 5))
    for at in range(0, span, -(-span // 20)):
        shapes.append(element("text", shortest + at, x=10 + step * (at + 0.42), y=186))
    yield _picture(
        20 + round(step * span),
        192,
        "Games by their number of moves",
        element("g", shapes, text_anchor="middle", font_size=12),
    )
    yield _notes(["Games by the number of moves in their records."])


def _listed(listing: Listing[Any], *names: str) -> Iterator[object]:
    if rows := [_cells(record, names) for record in listing]:
        yield _table(rows)
        yield _notes(_more(listing.count() - ROWS) if len(rows) == ROWS else [])


def _cells(record: Any, names: Iterable[str]) -> dict[str, Any]:
    """Some fields of a record, as people read them."""
    cells = {}
    for name in names:
        value = getattr(record, name)
        if name in ("sector", "played") and value:
            value = square_name(value, record.size)
        cells["move" if name == "sector" else name] = _percent(value) if name == "difficulty" else value
    return cells


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def _shares(row: Any) -> Markup:
    x, bars = 0.0, []
    for name, colour in _COLOURS.items():
        width = 200 * getattr(row, name) / row.games
        bars.append(element("rect", x=x, width=width, height=14, fill=colour))
        x += width
    return _picture(
        200, 14, ", ".join(f"{name} {getattr(row, name) / row.games:.0%}" for name in _COUNTS), bars
    )


def _picture(width: int, height: int, title: str, shapes: object) -> Markup:
    return element(
        "svg",
        element("title", title),
        shapes,
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role="img",
    )


def _table(rows: Sequence[Mapping[str, Any]]) -> Markup:
    """Columns that are null throughout are left out."""
    names = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    styles = {name: "number" * any(type(row[name]) in (int, float) for row in rows) for name in names}

    def cell(name: str, value: Any) -> Markup:
        return element(
            "td", "–" if value is None else f"{value:,}" if type(value) is int else value, class_=styles[name]
        )

    head = element("tr", (element("th", name.replace("_", " "), class_=styles[name]) for name in names))
    return element(
        "div",
        element("table", head, (element("tr", (cell(name, row[name]) for name in names)) for row in rows)),
    )


def _more(count: int) -> list[str]:
    return [f"… and {count:,} more"] if count > 0 else []


def _notes(notes: Iterable[str]) -> list[Markup]:
    return [element("p", note, class_="note") for note in notes]
