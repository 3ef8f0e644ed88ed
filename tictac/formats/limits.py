"""Bounds that keep memory flat and refusals quick, whatever a file holds."""

HEAD_BYTES = 1 << 20  # what a file's layout is decided from
MAX_RECORD_BYTES = 1 << 20
MAX_SKIPPED_BYTES = 64 << 20  # of one overlong record, before the rest of the file is given up
MAX_JSON_DEPTH = 64
MAX_OPEN_ROWS = 400_000  # of a log with a row for each move, held while their games may go on

SEGMENT_BYTES = 256 << 10
SEGMENT_RECORDS = 4000  # boards or rejects
