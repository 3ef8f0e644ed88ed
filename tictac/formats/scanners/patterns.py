"""Scanning records of gomoku. A pattern parts each usual record into its headers and its moves."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from tictac.formats.dialect import Dialect
from tictac.formats.notation import aliases
from tictac.formats.notation.result_words import termination_in
from tictac.formats.notation.tokens import is_padding, is_run_of_digits
from tictac.formats.readers import gomocup, rif, sgf
from tictac.formats.scanners.compiled_moves import LETTERED, NUMBERED, POINTS, TIMED, scan_placed
from tictac.formats.scanners.examples import Kept, Scanned
from tictac.records.batches import Batch, Lists, Numbers, Tags, Texts

MOST_HEADERS = 100  # different ones, among the records of a chunk


def _records(usual: str) -> re.Pattern[str]:
    """A pattern that matches once in each line. Its groups are empty unless the line is `usual`."""
    return re.compile(rf"(?:{usual}|.*+)\n")


_SQUARES = _records(r"((?>[^ \t,;\n]*+[ \t,;]){0,9}?)((?>[a-t]\d\d?+(?: (?=[a-t]\d))?){5,}+)([ \t,;].*+)?")
_LABEL = re.compile(r"(?<![^ ,;\t])(?:[A-Za-z]{2}\w*+|\d{4}-\d\d-\d\d|[1-9][0-9]*+)(?=[ ,;\t])")
_SGF = _records(r"\(;[ \r]*+((?>[A-Z]{1,12}+\[[^\]\\\n]*+\][ \r]*+)*+)(;.*)\)")
_SGF_HEADER = re.compile(r"([A-Z]++)\[([^\]]*+)|\n")
_SGF_NODE = re.compile(r"\][ \r]*+;")
_SGF_BOOK = re.compile(rf"(?s:.*)C\[{sgf.BOOK_COMMENT}\]")
_RIF = _records(
    r'<game((?> [a-z_]++="[^"<&\n]*+")*+) ?>[ \t\r]*+<move>([^<\n]*+)</move>[ \t\r]*+'
    r'(?:(<info>[^"<>&\n]*+)</info>|<info ?/>)?[ \t\r]*+</game>'
)
_RIF_HEADER = re.compile(r'[ <]([a-z_]++)(?:="|>)([^"<\n]*+)|\n')
_PGN = _records(r'((?>\[\w++ "[^"\\\n]*+"\][ \r]*+)++)(1\..*)[ \r](1-0|0-1|1/2-1/2|\*)\r*+')
_PGN_HEADER = re.compile(r'\[(\w++) "([^"]*+)|\n')
_PROGRAM = r"([^\W\d][^,\r\n]*+)\r"
_PSQ = _records(rf"(Piskvor[^\r\n]*+)\r([0-9,\r]++)(?<=\r){_PROGRAM}{_PROGRAM}(-?[0-9]++)(?:\r(.*+))?")
_UNTIMED = re.compile(r"(?>[0-9]++,[0-9]++,0\r)*+")


def scan_squares(text: bytes, count: int, dialect: Dialect) -> Scanned:
    """Lines of squares, such as `h8i9j10`, with whatever stands before and after them."""
    before, played, after = _parted(_SQUARES, text)
    # The reader takes the longest run of moves in a line for its game.
    lengths = [np.fromiter(map(len, part), np.int64, count) for part in (before, played, after)]
    kept = lengths[1] > np.maximum(lengths[0], lengths[2])
    lead, trail = Texts.of(before), Texts.of(after)
    if 20 * len(lead.values) < count:
        return Scanned(_moves(LETTERED, played, kept), {}, None, [lead, trail])
    # Ids and names would make each line a sort of its own. So they become fields, and their shape sorts them.
    usual = max(lead.values[:9], key=len)
    delimiter = next((mark for mark in ",;\t" if mark in usual), "\n")
    width = usual.count(delimiter) or 1
    labelled = width - (dialect.settings["layout"] == "one-line")  # the last cell may be the size
    rows = [[*text.split(delimiter), *[""] * width] for text in lead.values]
    cells = [Texts.of([row[at] for row in rows])[lead.codes - 1] for at in range(width)]
    shapes = Texts(lead.codes, [_LABEL.sub(_shape_of_label, text) for text in lead.values]).distinct()
    fields = {f"column{at}": cell for at, cell in enumerate(cells[:labelled], 1)}
    fields["label"] = Texts(trail.codes, [text[1:] for text in trail.values])
    fields = {name: _as_tags(column, kept) for name, column in fields.items()}
    moves = _moves(LETTERED, played, kept)
    return Scanned(moves, fields, aliases.roles_of(tuple(fields)), [shapes, trail, *cells[labelled:]])


def _shape_of_label(found: re.Match[str]) -> str:
    """One text for all the labels that the reader treats alike: words, dates, or numbers of one length."""
    if (label := found[0]).isdecimal():
        return ("1" if is_run_of_digits(label) else "0") * len(label)
    return label if is_padding(label) else "0-0" if label[0].isdecimal() else "word"


def scan_sgf(text: bytes, count: int, dialect: Dialect) -> Scanned | None:
    roots, played = _parted(_SGF, text)
    fields, order, kept = _headers(_SGF_HEADER, roots, unusual=("AB", "AW", "AE", "B", "W"))
    context: list[Texts | Numbers] = [order, *(fields.pop(name) for name in sgf.NO_TAGS if name in fields)]
    if "C[" in (joined := "".join(played)):  # comments tell how a game ended, and where its book did
        lasts = Texts.of([moves.rpartition("C[")[2] for moves in played])
        context.append(lasts.codes * lasts.test(lambda text, _: bool(termination_in(text)), None))
        if _SGF_BOOK.match(joined):
            books = (
                len(_SGF_NODE.findall(found[0])) + 1 if (found := _SGF_BOOK.match(each)) else 0
                for each in played
            )
            context.append(np.fromiter(books, np.int32, count))
    return Scanned(_moves(POINTS, played, kept), fields, _roles(["PB", "PW", *fields], dialect), context)


def scan_rif(text: bytes, count: int, dialect: Dialect) -> Scanned:
    attributes, played, info = _parted(_RIF, text)
    fields, order, kept = _headers(_RIF_HEADER, list(map(str.__add__, attributes, info)))
    context = [order, *(fields[name] for name in ("rule", "bresult") if name in fields)]
    for name, kind in rif.REFERENCES.items():
        if ids := fields.get(name):
            listed = dialect.settings["names"][kind]
            is_listed = ids.test(lambda each, known: each in known, listed)
            fields[f"{name}_id"] = Texts(ids.codes * is_listed, ids.values)
            fields[name] = _as_tags(Texts(ids.codes, [listed.get(each, each) for each in ids.values]), kept)
    return Scanned(_moves(LETTERED, played, kept), fields, _roles(fields, dialect), context)


def scan_pgn(text: bytes, count: int, dialect: Dialect) -> Scanned:
    headers, played, results = _parted(_PGN, text)
    fields, order, kept = _headers(_PGN_HEADER, headers, unusual=("FEN",))
    fields.setdefault("Result", result := Texts.of(results))
    context = [order, result, fields.get("GameType", order)]
    return Scanned(
        _moves(NUMBERED, played, kept), fields, _roles([*fields, "Black", "White"], dialect), context
    )


def scan_psq(text: bytes, count: int, dialect: Dialect) -> Scanned | None:
    if dialect.settings["layout"] != "psq":
        return None
    titles, played, first, second, ends, trailers = _parted(_PSQ, text)
    kept, trailer = np.ones(count, bool), Texts.of(trailers)
    trailer = Texts(trailer.codes, [" ".join(each.split()) for each in trailer.values])
    written = {"program1": Texts.of(first), "program2": Texts.of(second), "trailer": trailer}
    fields = {name: _as_tags(column, kept) for name, column in written.items()}
    timed = np.array([not _UNTIMED.fullmatch(each) for each in played], np.int8)
    roles = {**aliases.roles_of(()), "altair_name": ["program1"], "ezio_name": ["program2"]}
    books = np.fromiter(map(gomocup.book_of, played), np.int16, count)
    context: list[Texts | Numbers] = [Texts.of(titles), Texts.of(ends), trailer, timed, books]
    return Scanned(_moves(TIMED, played, kept), fields, roles, context)


def _parted(records: re.Pattern[str], text: bytes) -> list[Sequence[str]]:
    """For each group of the pattern, its text in every record."""
    return list(zip(*records.findall(text.decode(errors="replace")), strict=True))


def _headers(
    header: re.Pattern[str], heads: Sequence[str], unusual: Collection[str] = ()
) -> tuple[dict[str, Texts], Texts, Kept]:
    """A column for each header, the order in which each record has them, and the records that are usual.

    `header` matches a name and a value, or else a line end.
    """
    parts = header.split("\n".join([*heads, ""]))
    keys, values = parts[1::3], parts[2::3]
    order = Texts.of(" ".join([key or "\n" for key in keys]).split("\n")[:-1])
    kept = order.test(_is_usual, unusual)
    pairs = Texts.of(keys)
    if len(pairs.values) > MOST_HEADERS:
        return {}, order, np.zeros(len(heads), bool)
    tags = Tags(np.append(0, np.flatnonzero(pairs.codes == 0) + 1), pairs, Texts.of(values))
    columns = Batch({name: tags.column(name) for name in pairs.values}).compact()
    return {name: _as_tags(column, kept) for name, column in columns.items()}, order, kept


def _is_usual(order: str, unusual: Collection[str]) -> bool:
    found = order.split()
    return len(set(found)) == len(found) and set(found).isdisjoint(unusual)


def _as_tags(column: Texts, kept: Kept) -> Texts:
    """A column stripped of spaces, with null for an empty text. Clears `kept` for an unprintable one."""
    values = list(map(str.strip, column.values))
    if not "".join(values).isprintable():
        kept &= np.array([True, *map(str.isprintable, values)])[column.codes]
    return Texts(column.codes * np.array([False, *map(bool, values)])[column.codes], values)


def _roles(headers: Iterable[str], dialect: Dialect) -> aliases.Roles:
    return aliases.roles_of(tuple(dict.fromkeys(headers)), tuple(dialect.options.get("column", ())))


def _moves(notation: int, played: Sequence[str], kept: Kept) -> Lists:
    """Scan the moves of the records that are `kept`."""
    texts = played if kept.all() else map(str.__mul__, played, kept.tolist())
    text = np.frombuffer("\n".join([*texts, "", ""]).encode(), np.uint8)
    offsets, items = np.zeros(len(kept) + 1, np.int64), np.empty(len(text) // 2, np.int16)
    scan_placed(text, notation, offsets, items)
    return Lists(offsets, items[: offsets[-1]])
