"""What a submission asks for, and the rulings that the ledger can give on its files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from json import dumps, loads
from typing import Any, NamedTuple

from tictac.formats.notation.aliases import assignments
from tictac.options import Group, Options, options_of
from tictac_db.ledger.entries import Holder, LedgerEntry
from tictac_db.ledger.postings import Terms

# The options that choose among the files, that say what their records mean, and that steer the search.
CHOOSING = ("include", "exclude")
READING = (
    *(each.name for each in options_of(Group.FIELD, Group.FILES) if each.name not in CHOOSING),
    "rules",
)
ENGINE = tuple(each.name for each in options_of(Group.SEARCH) if each.name not in READING)


@dataclass(frozen=True)
class Intent:
    """What holds for all the files of a submission, and how that compares with an earlier job."""

    options: Options
    machine: str  # where the paths are; empty for uploads and streams
    terms: Terms
    again: bool = False
    replace: bool = False

    @cached_property
    def given(self) -> dict[str, Any]:
        """The options, as a job holds them."""
        given: dict[str, Any] = loads(dumps(self.options.given() | self.terms.limits))
        return given

    @property
    def owner(self) -> str | None:
        return self.terms.submitter.name

    def may_change(self, holder: Holder) -> bool:
        return self.terms.submitter.may_change(holder.owner)

    def shares_origins(self, holder: Holder) -> bool:
        """A token's paths are the same under any host name, which in CI changes with each run."""
        return self.is_local(holder) or (self.owner is not None and holder.owner == self.owner)

    def is_local(self, holder: Holder) -> bool:
        """Whether the job's paths are on this machine, or its uploads are this uploader's."""
        if holder.machine == "":
            return not self.machine and holder.owner == self.owner
        return holder.machine in (None, self.machine)

    def can_resume(self, holder: Holder) -> bool:
        """Whether the job was interrupted, and is the same owner's with the same options."""
        return holder.is_interrupted and holder.options == self.given and holder.owner == self.owner

    def differs(self, holder: Holder, names: Iterable[str]) -> bool:
        """Whether the job has another value for any of these options."""
        return any(holder.options.get(name) != self.given.get(name) for name in names)

    def repeats(self, holder: Holder) -> bool:
        """Whether the job has all its input, and options that do the same to a file."""
        is_alike = not self.differs(holder, (*READING, *ENGINE, *CHOOSING, "review", "key"))
        return is_alike and holder.input_complete and not holder.cancelled

    def has_key_of(self, holder: Holder) -> bool:
        key: str = holder.options.get("key", "")
        return key.lower() == (self.options.key or "").lower()

    def reads_alike(self, holder: Holder) -> bool:
        """Whether the job made the same records of a file that these options would."""
        return (not self.options.key or self.has_key_of(holder)) and not self.differs(holder, READING)

    def may_share_rows(self, holder: Holder) -> bool:
        """False if `--only` chose other values for the job, which thus holds other rows of its files."""
        theirs, ours = (
            {(name.lower(), value.lower()) for name, value in assignments(options.get("only", ()))}
            for options in (holder.options, self.given)
        )
        return dict(theirs).keys() & dict(ours).keys() == dict(theirs & ours).keys()

    def lacks_review(self, holder: Holder) -> bool:
        """Whether a review is asked for that the job was not submitted with."""
        return self.options.review and self.differs(holder, ("review", "nodes"))


class Standing(StrEnum):
    """What a file is to the ledger, as a dry run says it."""

    NEW = "new"
    STORED = "stored"
    GROWN = "grown"
    CHANGED = "changed"
    REREAD = "reread"


class Action(Enum):
    """What is done with a file. Each has its standing, and says whether the file is read."""

    STORE = auto(), Standing.NEW, True
    DUPLICATE = auto(), Standing.NEW, True  # stored beside an older copy, on request
    ASK_AGAIN = auto(), Standing.NEW, True  # it has only boards, which are new questions with these options
    DEFER = auto(), Standing.NEW, False  # left for the next job; see `Ledger.defer`
    SKIP = auto(), Standing.STORED, False
    FOLLOW = auto(), Standing.STORED, False  # skipped, and the ledger learns that it now lies at this origin
    CONTINUE = auto(), Standing.GROWN, True  # only the records after the kept ones are stored
    CONTINUE_ASKING = auto(), Standing.GROWN, True  # and the boards among the kept ones are asked again
    REREAD = auto(), Standing.REREAD, True
    REPLACE = auto(), Standing.CHANGED, True
    DISPLACE = auto(), Standing.CHANGED, True  # replaces what only lay at its origin, unless that was rotated
    MERGE = auto(), Standing.CHANGED, True  # compared game by game, by `--key`
    REFUSE = auto(), Standing.CHANGED, False
    OUTDATE = auto(), Standing.CHANGED, False  # a later state of it is stored, from elsewhere
    FORBID = auto(), Standing.CHANGED, False  # storing it would change another owner's job

    def __init__(self, _: int, standing: Standing, is_read: bool) -> None:
        self.standing, self.is_read = standing, is_read
        self.continues = standing == Standing.GROWN
        self.relies = standing in (Standing.STORED, Standing.GROWN)  # on stored records, and leaves them out


class Ruling(NamedTuple):
    """What becomes of one file, and of the stored ones that it has to do with."""

    action: Action
    held: Sequence[LedgerEntry] = ()  # the lineage that the file was compared with
    kept: int = 0  # how many of its first records those entries hold
    cuts: Sequence[LedgerEntry] = ()  # those of them that must end after the kept records
    supersedes: Sequence[LedgerEntry] = ()


NEW = Ruling(Action.STORE)
