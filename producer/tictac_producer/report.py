"""The report: one page of HTML about a selection of games, with no script and nothing to load."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from tictac import __version__
from tictac.records.listings import Listing
from tictac.records.summaries import OpeningRecord, PlayerRecord, StatsRow, Summary
from tictac.rules import Verdict
from tictac_producer.output import svg
from tictac_producer.output.markup import Markup, element
from tictac_producer.queries import Queries

ROWS = 50  # of each table; its caption says how many more there are
OPENINGS = 12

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


def render(queries: Queries, filters: Mapping[str, Any], wording: str) -> str:
    """The page for the filters of `verdicts`. Only `job` and `file` apply to its rejects."""
    title = f"Games with {wording}" if wording else "All stored games"
    verdicts = queries.stats(by=["size", "k", "variant"], **filters)
    disputed = queries.verdicts(**{**filters, "disputed": True}, limit=ROWS)
    rejects = queries.rejects(filters.get("job"), file=filters.get("file"), limit=ROWS)
    sections = {
        "Verdicts": _verdicts(verdicts),
        "Standings": _standings(queries.players(**filters)),
        "Openings": _openings(queries.openings(**filters)),
        "Lengths": _lengths(queries.stats(by="length", **filters)),
        "Disputed games": _listed(
            disputed, "job", "file", "game", "altair_name", "ezio_name", "verdict", "claimed"
        ),
        "Rejects": _listed(rejects, "job", "file", "line", "code", "reason"),
    }
    games = sum(row.games for row in verdicts)
    made = f"{games:,} games. Made by tictac {__version__} on {datetime.now(UTC):%Y-%m-%d}."
    body = [
        element("h1", title),
        _notes([made, *disputed.warnings()]),
        [element("section", element("h2", name), content) for name, content in sections.items()],
    ]
    page = element("html", element("head", _HEAD, element("title", title)), element("body", body), lang="en")
    return f"<!doctype html>\n{page}\n"


def _verdicts(rows: Summary[StatsRow]) -> Iterator[object]:
    yield _table([row.as_dict() | {"": _shares(row)} for row in rows])
    if rows:
        keys = (element("span", f"■ {name} ", style=f"color: {colour}") for name, colour in _COLOURS.items())
        yield element("p", keys)
    yield _notes(rows.notices)


def _standings(rows: Summary[PlayerRecord]) -> Iterator[object]:
    shown = rows[:ROWS]
    low, high = (
        min((row.elo_low for row in shown), default=0),
        max((row.elo_high for row in shown), default=0),
    )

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

    def percent(share: float | None) -> str | None:
        return None if share is None else f"{share:.0%}"

    yield _table(
        [
            {name: getattr(row, name) for name in ("player", "games", "wins", "draws", "losses")}
            | {"elo": f"{row.elo:.0f} ± {row.elo_high - row.elo:.0f}", "95% interval": error_bar(row)}
            | {"as Altair": percent(row.altair_score), "as Ezio": percent(row.ezio_score)}
            | {"mistakes a game": row.mistakes_per_game, "group": row.group if rows[-1].group > 1 else None}
            for row in shown
        ]
    )
    yield _notes([*_more(len(rows) - ROWS), *rows.notices])


def _openings(rows: Summary[OpeningRecord]) -> Iterator[object]:
    if not rows:
        yield _table([])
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
    yield _table(
        [{name: getattr(row, name) for name in names} | {"": _shares(row)} for row in usual[:OPENINGS]]
    )
    yield _notes(_more(len(usual) - OPENINGS))


def _lengths(rows: Summary[StatsRow]) -> Iterator[object]:
    if not rows:
        yield _table([])
        return
    shortest, span, most = rows[0].value, rows[-1].value - rows[0].value + 1, max(row.games for row in rows)
    step, shapes = min(60, 720 / span), []
    for row in rows:
        x, top = 10 + step * (row.value - shortest), 170.0
        for name, colour in _COLOURS.items():
            top -= (height := 150 * getattr(row, name) / most)
            tip = element("title", f"{row.value} moves, {name}: {getattr(row, name):,}")
            shapes += [
                element("rect", tip, x=x, y=top, width=step * 0.85, height=height, fill=colour)
            ] * bool(height)
        if step > 40 or row.games == most:
            shapes.append(element("text", f"{row.games:,}", x=x + step * 0.42, y=top - 5))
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
    rows = [{name: getattr(record, name) for name in names} for record in listing]
    yield _table(rows)
    yield _notes(_more(listing.count() - ROWS) if len(rows) == ROWS else [])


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
    if not rows:
        return element("p", "None.")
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
