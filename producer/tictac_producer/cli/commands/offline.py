"""The commands that need no database: judge, move and generate."""

import signal
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tictac.engine.answer import answer_board
from tictac.options import MAX_SEED, Group, options_of
from tictac.rules import MAX_SIZE, MIN_SIZE
from tictac.runtime.lazy import lazy
from tictac.wording import place, plural
from tictac_producer.cli import flags
from tictac_producer.cli.output import Output
from tictac_producer.cli.parameters import with_flags
from tictac_producer.cli.terminal import say, write_stdout
from tictac_producer.cli.views.boards import draw_board
from tictac_producer.cli.views.previews import print_previews

if TYPE_CHECKING:
    from tictac import generating
    from tictac_producer.files import offline
else:
    generating = lazy("tictac.generating")
    offline = lazy("tictac_producer.files.offline")


REASONS_SHOWN = 20


@with_flags(options_of(Group.FIELD, Group.FILES))
def judge(
    out: Output,
    paths: Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Default: stdin.")] = None,
    strict: flags.Strict = False,
    dry_run: flags.DryRun = False,
    **options: Any,
) -> None:
    """Print one verdict word for each game, storing nothing.

    A reject is "Invalid". With --format, whole records are printed.
    """
    if dry_run:
        print_previews(paths or ["-"], options, out)
        return
    tally = _Tally()
    batches = tally.watch(offline.judge_files(offline.input_files(paths or ["-"], options)))
    if out.for_people and not out.is_format_given:
        out.write("".join([f"{game.verdict}\n" for game in batch]).encode() for batch in batches)
    else:
        out.records(chain.from_iterable(batches), offline.Judged)
    if tally.rejects > REASONS_SHOWN:
        say(f"{plural(tally.rejects, 'reject')} in all; --format csv gives every reason")
    if not tally.games:
        say("nothing usable in the input: no game was judged")
    if not tally.games or tally.is_file_lost or (strict and tally.rejects):
        raise typer.Exit(1)


class _Tally:
    games = rejects = 0
    is_file_lost = False

    def watch(self, batches: "Iterable[list[offline.Judged]]") -> "Iterator[list[offline.Judged]]":
        """Count what passes, and give the reasons of the first rejects."""
        for batch in batches:
            invalid = [game for game in batch if game.reason]
            for game in invalid[: max(REASONS_SHOWN - self.rejects, 0)]:
                say(f"{place(game.file, game.line)}: {game.reason}")
            self.rejects += len(invalid)
            self.is_file_lost |= any(game.code == "unreadable" for game in invalid)
            self.games += len(batch) - len(invalid)
            yield batch


@with_flags(options_of(Group.FIELD, Group.SEARCH))
def move(
    out: Output,
    board: Annotated[
        str,
        typer.Argument(
            help="JSON, a drawing such as X.O/.X./..O, moves such as h8i9j10, a file, or - for stdin."
        ),
    ],
    seconds: Annotated[
        float | None, flags.option("S", "Search by the clock. The answer is then not repeatable.")
    ] = None,
    played: Annotated[str | None, flags.option("MOVE", "Grade this move: a sector, or a square.")] = None,
    **options: Any,
) -> None:
    """Find the best tile on one board, storing nothing."""
    state = offline.one_board(board, options)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for the search to end
    answer = answer_board(state, played=played, all=options["all"], seconds=seconds)
    if seconds:
        say("searched by the clock, so another run may answer differently; --nodes is repeatable")
    out.record(answer, lambda: draw_board(state.board, answer))


def generate(
    games: Annotated[int, typer.Option(min=0, metavar="N", help="How many games.")] = 1000,
    size: Annotated[int, typer.Option(min=MIN_SIZE, max=MAX_SIZE, metavar="N", help="The field's size.")] = 3,
    seed: Annotated[
        int, typer.Option(min=0, max=MAX_SEED, metavar="N", help="The same seed, the same games.")
    ] = 0,
) -> None:
    """Write an archive of random games to stdout."""
    write_stdout(generating.random_archive(games, size, seed))
