"""Telling the user how a match stands."""

from collections.abc import Iterator

from tictac.rules import FORFEITS
from tictac.wording import plural
from tictac_producer import Client, Job, MatchRecord
from tictac_producer.cli.views.tables import table


def standings(client: Client, job: Job, match: MatchRecord, notices: list[str]) -> Iterator[str]:
    """Yield the lines of a match's ratings, and then of its test. Adds to `notices`."""
    if job.verdicts:
        found = client.pairs(job, player=match.bots[0]) if len(match.bots) == 2 else client.players(job)
        notices += found.notices
        shown = [name for name in found.fields if name not in ("llr", "sprt")]
        yield from ("", *table(shown, [row.as_dict() for row in found]))
    if match.sprt:
        yield from ("", *_about_test(match, job.ended))


def _about_test(match: MatchRecord, ended: bool) -> Iterator[str]:
    low, high = str(match.sprt).split(",")
    yield f"{low} against {high} Elo: log-likelihood ratio {match.llr:+.2f}, bounds ±{match.bound:.2f}"
    if match.decision:
        lead = f"above {low}" if match.decision == "H1" else f"below {high}"
        yield f"{match.decision} after {match.played:,} games: the lead of {match.bots[0]} is {lead} Elo"
    elif ended:
        yield f"undecided after {match.played:,} games"


def about_forfeits(client: Client, job: Job) -> Iterator[str]:
    """For each way to forfeit, how often it happened, and the first case."""
    for word in FORFEITS:
        games = client.verdicts(job, termination=word)
        if first := next(iter(games), None):
            loser = first.altair_name if first.claimed == "Ezio" else first.ezio_name
            where = f"`tictac verdicts --job {job.job} --termination {word}`"
            fault = (first.tags or {}).get("fault")
            yield f"{plural(games.count(), 'forfeit')} ({where}); in game {first.game}, {loser} {fault}"
