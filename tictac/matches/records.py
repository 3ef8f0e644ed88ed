"""What users get back about bots and matches. A match's games are records like any others."""

from dataclasses import dataclass

from tictac.records import Record, about
from tictac.rules import Variant


@dataclass(slots=True)
class BotRecord(Record):
    bot: str = about("Its name.")
    build: str = about("A digest of its code and settings. Two builds of one name never play in one match.")
    workers: list[str] = about("The live workers that have it. Empty if only this machine's file does.")


@dataclass(slots=True)
class MatchRecord(Record):
    job: int = about("The job that holds its games.")
    bots: list[str] = about("As they were typed, which is their names as players.")
    builds: list[str | None] = about("The digest of each. Null until it has played.")
    games: int = about("How many games each two bots play.")
    total: int = about("How many that makes in all, unless a test stops the match sooner.")
    played: int = about("How many are stored so far.")
    size: int = about("The n of the n×n field.")
    k: int = about("How many in a line win.")
    variant: Variant = about("Which runs win.")
    seed: int = about("For the openings, and the bots' random choices.")
    sprt: str | None = about("The two leads in Elo that its test tells apart, such as `0,10`.")
    nodes: int | None = about("The search budget for each move, if one was given.")
    clock: str | None = about("Each side's seconds for a game and for a move, such as `180/30`.")
    gauntlet: bool = about("Whether only the first bot plays each other one.")
    draw_after: int | None = about("The number of moves at which a game is called drawn.")
    openings: int | None = about("How many openings it was given. Null if they are drawn from the seed.")
    review: bool = about("Whether each game is reviewed as it is stored.")
    waiting_for: str | None = about("What the workers lack, if none of them can play it.")
    pentanomial: list[int] | None = about(
        "In how many of the pairs that the test has counted the first bot scored 0, ½, 1, 1½ and 2.",
        default=None,
    )
    llr: float | None = about("The test's log-likelihood ratio.", default=None)
    bound: float | None = about("The test stops once the ratio is so far from 0.", default=None)
    decision: str | None = about("`H0` or `H1`, once the test has accepted one.", default=None)
    llr_games: list[int] | None = about("Some numbers of games, from 0 to those counted.", default=None)
    llr_path: list[float] | None = about("The ratio after each of those.", default=None)
