"""What a file is, by its first bytes."""

import re

SIGNATURE_BYTES = 512

COMPRESSIONS = ("gzip", "bzip2", "xz", "zstd")
CONTAINERS = (*COMPRESSIONS, "zip", "tar")

_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0|\x5d\0\0..\xff{8}",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "zip": rb"PK\x03\x04|PK\x05\x06|PK\x07\x08|PK00PK",
    "tar": rb".{257}ustar[\0 ]|.{99}\0[0-7 ]{6}[0-7 \0][ \0].{40}[0-7 ]{6}[0-7\0][ \0]",
    "parquet": rb"PAR1\x15",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*",
    "a PDF document": rb"%PDF-",
    "a 7z or RAR archive; pack it as zip or tar": rb"7z\xbc\xaf|Rar!\x1a",
    "an old or password-protected Office file; save it as plain .xlsx or CSV": rb"\xd0\xcf\x11\xe0",
    "a NumPy file; save it as text": rb"\x93NUMPY",
    "an SQLite database": rb"SQLite format 3\0",
}
_KINDS = tuple(_SIGNATURES)
_ANY = re.compile(b"|".join(b"(%s)" % signature for signature in _SIGNATURES.values()), re.DOTALL)


def kind_of(start: bytes) -> str | None:
    """One of CONTAINERS, `parquet`, the description of a kind that is not read, or None for text."""
    found = _ANY.match(start)
    return _KINDS[found.lastindex - 1] if found and found.lastindex else None
