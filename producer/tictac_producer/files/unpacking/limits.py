"""How far one source may unpack. Real archives stay far below; a decompression bomb stops early."""

from tictac.formats.items import BrokenInput

MAX_NESTING = 10
MAX_MEMBERS = 5_000_000
FREE_UNPACKED_BYTES = 2 << 30
MAX_UNPACK_RATIO = 200
MAX_PART_BYTES = 512 << 20  # of a Parquet file or a workbook, which a library reads at once
MAX_TAR_HEADER_BYTES = 1 << 20
MAX_WINDOW_BYTES = 256 << 20
MAX_WORKBOOK_PART_BYTES = 128 << 20


class Allowance:
    """What one source has used, over all its layers. Once it is spent, the source is read no further."""

    def __init__(self) -> None:
        self.packed = 0
        self.spent: BrokenInput | None = None
        self._unpacked = 0
        self._members = 0

    def count_unpacked(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > FREE_UNPACKED_BYTES + MAX_UNPACK_RATIO * self.packed:
            self._refuse(
                f"the archive unpacks to more than {FREE_UNPACKED_BYTES >> 30} GB plus {MAX_UNPACK_RATIO} "
                "times its own size; submit it unpacked"
            )

    def count_member(self) -> None:
        self._members += 1
        if self._members > MAX_MEMBERS:
            self._refuse(f"the archive holds more than {MAX_MEMBERS:,} members; split it")

    def _refuse(self, reason: str) -> None:
        self.spent = self.spent or BrokenInput("too_large", reason)
        raise self.spent
