"""Telling the user what the ledger made of a submission's files, once for all files that fared alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tictac_db.ledger.rules import Ruling, Standing

FILES_NAMED = 10  # of those that have grown

_SKIPPED = "skipped {files}: already stored in {jobs} (--again stores it anyway)"
_REPLACES = "{files}: this replaces the older copy in {jobs}, once it is all stored"
_REREAD = "{files}: this reading replaces the one in {jobs}, once it is all stored"
_DUPLICATE = "{files}: an older copy is stored too, and both count"
_QUESTIONS = "{files}: stored already, but the boards are asked again, with these options"
_CHANGED = (
    "{files} has changed since it was stored in {jobs}, so it is not stored: --replace supersedes the older "
    "copy, --key NAME merges copies that were both submitted with it, and --again stores both"
)


@dataclass
class _Files:
    first: str
    count: int = 0

    def __str__(self) -> str:
        return self.first + (f" and {self.count - 1:,} more" if self.count > 1 else "")


class Notices:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self.tell = tell
        self._fates: dict[tuple[str, tuple[int, ...]], _Files] = {}
        self._grown = self._new_records = 0

    def see(self, name: str, ruling: Ruling, own_job: int) -> None:
        if ruling.supersedes:
            wording = _REREAD if ruling.standing == Standing.REREAD else _REPLACES
            self._count(wording, name, [entry.job for entry in ruling.supersedes])
        if not ruling.is_read:
            wording = _CHANGED if ruling.standing == Standing.CHANGED else _SKIPPED
            self._count(wording, name, [entry.job for entry in ruling.held] or [own_job])
        elif ruling.is_duplicate or ruling.asks_again:
            self._count(_DUPLICATE if ruling.is_duplicate else _QUESTIONS, name, ())

    def see_growth(self, name: str, ruling: Ruling, records: int) -> None:
        """A file that has grown is read to its end, and has so many records."""
        new, kept = max(records - ruling.kept, 0), ruling.kept
        if ruling.asks_again and not new:
            return
        self._grown, self._new_records = self._grown + 1, self._new_records + new
        if self._grown <= FILES_NAMED:
            holders = sorted({entry.job for entry in ruling.held})
            held = f"{_jobs(holders)} hold{'s' * (len(holders) == 1)} the first {kept:,}"
            rest = held if kept else f"they replace what job {holders[-1]} had of it"
            self.tell(f"{name} has grown: {new:,} new record{'s' * (new != 1)}; {rest}")

    def conclude(self) -> str | None:
        """Tell what is still untold. Return the error about changed files, if there are any."""
        if self._grown > FILES_NAMED:
            self.tell(f"{self._grown:,} files have grown in all, by {self._new_records:,} records")
        errors: list[str] = []
        for (wording, jobs), files in self._fates.items():
            sentence = wording.format(files=files, jobs=jobs and _jobs(jobs))
            (errors.append if wording == _CHANGED and not errors else self.tell)(sentence)
        return next(iter(errors), None)

    def _count(self, wording: str, name: str, jobs: Iterable[int]) -> None:
        key = wording, tuple(sorted(set(jobs)))
        files = self._fates.get(key) or self._fates.setdefault(key, _Files(name))
        files.count += 1


def some(names: Sequence[str]) -> str:
    return str(_Files(names[0], len(names)))


def _jobs(jobs: Sequence[int]) -> str:
    if len(jobs) == 1:
        return f"job {jobs[0]}"
    earlier = ", ".join(map(str, jobs[:-1])) if len(jobs) <= 5 else f"{jobs[0]}, {jobs[1]}, …"
    return f"jobs {earlier} and {jobs[-1]}"
