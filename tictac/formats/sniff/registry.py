"""The formats, and the choice among them."""

from importlib import import_module
from pkgutil import iter_modules

from tictac.formats import readers
from tictac.formats.items import BrokenInput
from tictac.formats.readers import gomocup, pgn
from tictac.formats.sniff.layouts import cells, drawings, framing, headers, json_keys, number_runs
from tictac.formats.sniff.sniffed import Sniffed, no_records
from tictac.formats.text import Text, too_long
from tictac.options import Options

# A format's module has `LAYOUTS`, the names by which `--layout` asks for it, and `sniff(text, options)`,
# which gives a `Fit` or None, and raises BrokenInput in doubt. The first that fits a file reads it.
# These take real guessing, so they come last, in this order. Before them come the other modules in `readers`
# that can sniff, in the order of their names: each must take only files that are surely its own.
_GUESSED = (pgn, json_keys, gomocup, headers, drawings, cells, number_runs, framing)
_READERS = [import_module(f"{readers.__name__}.{each.name}") for each in iter_modules(readers.__path__)]
FORMATS = (*(each for each in _READERS if hasattr(each, "sniff") and each not in _GUESSED), *_GUESSED)
LAYOUTS = tuple(dict.fromkeys(layout for format in FORMATS for layout in format.LAYOUTS))


def sniff(text: Text, options: Options) -> Sniffed:
    """Take a file in the first format that fits, or in the layout given. Raises BrokenInput if none does."""
    if text.rest is None and (not text.head or text.head.isspace()):
        raise BrokenInput("empty", "the file is empty")
    for format in FORMATS:
        if (not options.layout or options.layout in format.LAYOUTS) and (fit := format.sniff(text, options)):
            return Sniffed(text.name, fit, options, text.size)
    if b"\0" in text.head[:8192]:
        raise BrokenInput("unsupported", "the file is not text, nor an archive of a known kind")
    if text.rest is not None:
        next(text.rest, None)  # a break in the input says more
        if b"\n" not in text.head:
            raise BrokenInput(*too_long(0)[1:3])
    raise BrokenInput("no_records", no_records(options))
