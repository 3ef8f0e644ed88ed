"""`--dry-run`: how each file is understood."""

from collections.abc import Iterator, Sequence
from itertools import islice, starmap
from typing import TYPE_CHECKING, Any

from tictac.runtime.lazy import lazy
from tictac.wording import plural, printable
from tictac_producer.cli.output import Output
from tictac_producer.cli.terminal import styled
from tictac_producer.output.export import to_json

if TYPE_CHECKING:
    from tictac.formats.items import InputFile
    from tictac_producer.files import dry_run, offline
else:
    offline = lazy("tictac_producer.files.offline")
    dry_run = lazy("tictac_producer.files.dry_run")


LONGEST_LINE = 200


def print_previews(paths: Sequence[str], options: dict[str, Any], output: Output) -> None:
    """Print how each file is understood, without asking a database what it has stored."""
    print_known(((file, dry_run.UNKNOWN) for file in offline.input_files(paths, options)), output)


def print_known(files: "Iterator[tuple[InputFile, dry_run.Known]]", output: Output) -> None:
    """Print how each file is understood, and what the ledger knows of it."""
    previews = starmap(dry_run.preview, files)
    if not output.for_people:
        output.records(previews, dry_run.Preview)
        return
    lines = [line for preview in islice(previews, output.page()) for line in _describe(preview)]
    if more := sum(1 for _ in files):
        lines.append(f"… and {plural(more, 'more file')}; --format csv or jsonl gives them all")
    output.lines(lines)


def _describe(preview: "dry_run.Preview") -> Iterator[str]:
    found = [f"layout {preview.layout}", *([f"size {preview.size}, k {preview.k}"] if preview.size else [])]
    about = "; ".join([", ".join(found), *preview.notes])
    yield f"{styled(printable(preview.file), bold=True)}: {printable(about)}"
    if preview.status:
        holders = f" (job{'s' * (len(preview.jobs) > 1)} {', '.join(map(str, preview.jobs))})"
        yield f"  status: {preview.status}{holders if preview.jobs else ''}"
    if preview.lines:
        yield "  lines: " + ", ".join(f"{count:,} {what}" for what, count in preview.lines.items())
    if preview.dialect:
        yield "  dialect: " + printable(_settled(preview.dialect))[:LONGEST_LINE]
    for record in preview.first_records or ["no records"]:
        cut = len(record) > LONGEST_LINE and ": reject: " not in record
        yield "  " + printable(
            f"{record[: LONGEST_LINE // 2]} … {record[-LONGEST_LINE // 2 :]}" if cut else record
        )


def _settled(dialect: dict[str, Any]) -> str:
    """The reader's name, and those of its settings and conventions that are set."""
    fields = {**dialect["settings"], **dialect["conventions"]}
    return ", ".join(
        [
            dialect["reader"],
            *(f"{name} {to_json(value)}" for name, value in fields.items() if value or name == "base"),
        ]
    )
