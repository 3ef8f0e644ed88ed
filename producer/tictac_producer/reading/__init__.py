"""Turns a file, a pipe or an upload into numbered records: unpacking and decoding, then `tictac.formats`."""

from tictac.formats import InputFile, check_options
from tictac_producer.reading.names import is_clutter
from tictac_producer.reading.source import read_source, sniff_source

__all__ = ["InputFile", "check_options", "is_clutter", "read_source", "sniff_source"]
