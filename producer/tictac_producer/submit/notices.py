"""Telling the user what the ledger made of a submission's files, once for all files that fared alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import islice

from tictac.chunks.segments import Segment
from tictac.formats.entries import Fault
from tictac.wording import plural
from tictac_db.ledger.entries import Holder, LedgerEntry
from tictac_db.models import Job
from tictac_producer.errors import InputChanged, InputForbidden
from tictac_producer.files.cautions import Cautions, some
from tictac_producer.submit.ledger.offers import Offer, contents
from tictac_producer.submit.ledger.rulings import Action, Intent

FILES_NAMED = 10  # of those that have grown, or that lose games
RECORDS_TRIED = 20_000  # of the files that are read anew, to see what that costs

_SKIPPED = "skipped {files}: already stored in {jobs} (--again stores it anyway)"
_READ_OTHERWISE = (
    "skipped {files}: already stored in {jobs}, with other options, which only its owner or an admin may "
    "change (--again stores it anyway)"
)
_REPLACES = "{files}: this replaces the older copy in {jobs}, once it is all stored"
_REREAD = "{files}: this reading replaces the one in {jobs}, once it is all stored"
_QUESTIONS = "{files}: stored already, but the boards are asked again, with these options"
_CHANGED = (
    "{files} has changed since it was stored in {jobs}, so it is not stored: --replace supersedes the older "
    "copy, --key NAME merges copies that were both submitted with it, and --again stores both"
)
_OUTDATED = (
    "{files} is an older copy of a file that is stored, longer or corrected, in {jobs}, so it is not stored; "
    "--again stores both"
)
_FORBIDDEN = (
    "{files} is not stored, as that would change {jobs}, which needs its owner or the role admin; "
    "ask them to submit it, as with --again the games that both have would count twice"
)
_WORDINGS = {
    Action.SKIP: _SKIPPED,
    Action.FOLLOW: _SKIPPED,
    Action.REFUSE: _CHANGED,
    Action.OUTDATE: _OUTDATED,
    Action.FORBID: _FORBIDDEN,
    Action.DUPLICATE: "{files}: an older copy is stored too, and both count",
    Action.ASK_AGAIN: _QUESTIONS,
    Action.CONTINUE_ASKING: _QUESTIONS,
}
_SUPERSEDING = _REPLACES, _REREAD, _FORBIDDEN
_REFUSALS = {_CHANGED: InputChanged, _OUTDATED: InputChanged, _FORBIDDEN: InputForbidden}


class Notices:
    """`holders` has every job that a ruling names."""

    def __init__(self, tell: Callable[[str], None], intent: Intent, holders: Mapping[int, Holder]) -> None:
        self._tell, self._intent, self._holders = tell, intent, holders
        self.cautions = Cautions()
        self._firsts: dict[tuple[str, frozenset[int]], str] = {}  # by the wording and the jobs
        self._counts: Counter[tuple[str, frozenset[int]]] = Counter()
        self._grown = self._new_records = self._losing = self._tried = self._rejects = 0
        self._refusal: tuple[type[InputChanged], str] | None = None

    def see(self, offer: Offer, own_job: int) -> None:
        """Count a file whose ruling is recorded."""
        name, ruling = offer.name, offer.ruling
        if ruling.supersedes:
            replaces = _REREAD if ruling.action is Action.REREAD else _REPLACES
            self._count(replaces, name, _jobs_of(ruling.supersedes))
        if wording := _WORDINGS.get(ruling.action):
            self._count(wording, name, () if ruling.action.is_read else _jobs_of(ruling.held) or [own_job])

    def see_skipped(self, first: str, count: int, jobs: Iterable[int]) -> None:
        self._count(_SKIPPED, first, jobs, count)

    def see_reread(self, segment: Segment) -> None:
        """Count the rejects among the first records of the files that are read anew."""
        if self._tried == RECORDS_TRIED:
            return
        for content in islice(contents([segment]), RECORDS_TRIED - self._tried):
            self._tried, self._rejects = self._tried + 1, self._rejects + isinstance(content, Fault)

    def see_read(self, offer: Offer, own_job: int) -> None:
        """Tell of a file that was compared with a stored one, now that it is read to its end."""
        if offer.ruling.action is Action.REREAD:
            self._see_loss(offer)
        elif offer.ruling.action.continues and offer.ruling.held[-1].job != own_job:
            self._see_growth(offer)

    def conclude(self) -> None:
        """Tell what is still untold, but for the first refusal."""
        if self._grown > FILES_NAMED:
            self._tell(f"{self._grown:,} files have grown in all, by {self._new_records:,} records")
        if self._losing > FILES_NAMED:
            self._tell(f"{self._losing:,} files in all lose games or boards by these options")
        for (wording, jobs), first in self._firsts.items():
            files = some(first, self._counts[wording, jobs])
            if wording == _SKIPPED and not all(self._reads_alike(job) for job in jobs):
                wording = _READ_OTHERWISE
            sentence = wording.format(files=files, jobs=jobs and self._named(jobs))
            if wording in _REFUSALS and not self._refusal:
                self._refusal = _REFUSALS[wording], sentence
            else:
                self._tell(sentence)
        if self._intent.replace and all(each not in _SUPERSEDING for each, _ in self._firsts):
            self._tell("--replace found nothing to replace")
        self.cautions.warn(self._tell)

    def raise_refusal(self, job: Job) -> None:
        if self._refusal:
            raise self._refusal[0](self._refusal[1], job)

    def _see_growth(self, offer: Offer) -> None:
        ruling = offer.ruling
        new, kept, last = max(offer.records - ruling.kept, 0), ruling.kept, ruling.held[-1]
        if ruling.action is Action.CONTINUE_ASKING and not new:
            return
        self._grown, self._new_records = self._grown + 1, self._new_records + new
        if self._grown <= FILES_NAMED:
            jobs, holder = _jobs_of(ruling.held), self._holders[last.job]
            rest = f"{self._named(jobs)} hold{'s' * (len(jobs) == 1)} the first {kept:,}"
            if not self._intent.may_change(holder):
                is_torn = holder.has_finished(last) and (last.last_record or last.records or 0) > kept
                rest += ", and keeps a last record that was half written" * is_torn
            elif not kept:
                rest = f"they replace what job {last.job} had of it"
            self._tell(f"{offer.name} has grown: {plural(new, 'new record')}; {rest}")

    def _see_loss(self, offer: Offer) -> None:
        """Say so if the new reading surely has fewer games and boards than the one that it supersedes."""
        name, held, records = offer.name, offer.ruling.held, offer.records
        holders = [self._holders[job] for job in _jobs_of(held)]
        before = (held[-1].records or records) - sum(each.rejects for each in holders)
        now, self._rejects = records - self._rejects, 0
        if 0 < now < before and all(each.is_done for each in holders):
            self._losing += 1
            if self._losing <= FILES_NAMED:
                self._tell(
                    f"{name} loses {before - now:,} or more of its {before:,} games and boards by these "
                    f"options; to get them back, submit it as it was in job {held[-1].job}"
                )

    def _count(self, wording: str, name: str, jobs: Iterable[int], count: int = 1) -> None:
        key = wording, frozenset(jobs)
        self._firsts.setdefault(key, name)
        self._counts[key] += count

    def _reads_alike(self, job: int) -> bool:
        return job not in self._holders or self._intent.reads_alike(self._holders[job])

    def _named(self, numbers: Iterable[int]) -> str:
        """The jobs, with those of their owners who are somebody else: the ledger takes their word."""
        *earlier, last = jobs = sorted(numbers)
        owners = {self._holders[job].owner for job in jobs if job in self._holders} - {self._intent.owner}
        listed = ", ".join(map(str, earlier if len(jobs) <= 5 else [*jobs[:2], "…"]))
        named = f"jobs {listed} and {last}" if earlier else f"job {last}"
        others = " and ".join(sorted(filter(None, owners)))
        return f"{named} (from {others})" if others else named


def _jobs_of(entries: Iterable[LedgerEntry]) -> set[int]:
    return {entry.job for entry in entries}
