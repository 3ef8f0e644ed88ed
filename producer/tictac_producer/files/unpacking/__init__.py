"""Turns a file, a pipe or an upload into numbered records: unpacking and decoding, then `tictac.formats`."""

from tictac.formats.items import InputFile
from tictac.formats.sniff import check_options
from tictac_producer.files.unpacking.file_names import is_clutter
from tictac_producer.files.unpacking.walk import Member, is_container, members_of, read_source, sniff_source

__all__ = [
    "InputFile",
    "Member",
    "check_options",
    "is_clutter",
    "is_container",
    "members_of",
    "read_source",
    "sniff_source",
]
