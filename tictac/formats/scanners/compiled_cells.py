"""Compiled code that splits lines of CSV and of JSON Lines into cells, and reads the plainest of those.

A cell is `text[starts[column, row]:ends[column, row]]`, with its quotes. Each function clears `kept` for a
row that it is not sure of. Nothing here allocates, so the caller passes every array.
"""

import numpy as np
from numpy.typing import NDArray

from tictac.formats.scanners.compiled_moves import Bytes, Numbers, number_at, square, until
from tictac.runtime.jit import compiled, internal

Places = NDArray[np.int32]
Flags = NDArray[np.bool_]

ZERO, NINE, LETTER_A, NEWLINE, SPACE, COMMA, SEMICOLON, DOT, DASH, BAR, TILDE = b"09a\n ,;.-|~"
QUOTE, BACKSLASH, COLON, OPEN, CLOSE, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ROUND, CLOSE_ROUND = b'"\\:[]{}()'


@compiled
def split_table(text: Bytes, delimiter: int, starts: Places, ends: Places, kept: Flags) -> None:
    at, width = 0, len(starts)
    for row in range(len(kept)):
        for column in range(width):
            start = at
            if text[np.uintp(at)] == QUOTE:
                while text[np.uintp(at)] == QUOTE and kept[row]:  # a doubled quote opens it again
                    at = until(text, at + 1, QUOTE, QUOTE)
                    kept[row] = text[np.uintp(at)] == QUOTE
                    at += kept[row]
            else:
                at = until(text, at, delimiter, QUOTE)
            if text[np.uintp(at)] != (delimiter if column < width - 1 else NEWLINE):
                kept[row] = False
                break
            starts[column, row], ends[column, row] = start, at
            at += column < width - 1
        at = until(text, at, NEWLINE, NEWLINE) + 1


@compiled
def split_objects(text: Bytes, keys: Bytes, starts: Places, ends: Places, kept: Flags) -> None:
    """For objects with just these `keys`, in order. Each key is quoted, and followed by a tab."""
    at, width = 0, len(starts)
    for row in range(len(kept)):
        key = 0
        for column in range(width):
            if text[np.uintp(at)] != (COMMA if column else OPEN_OBJECT):
                kept[row] = False
                break
            at = _past_spaces(text, at + 1)
            while text[np.uintp(at)] == keys[np.uintp(key)] and keys[np.uintp(key)] >= SPACE:
                at, key = at + 1, key + 1
            if keys[key] >= SPACE or text[np.uintp(at)] != COLON:
                kept[row] = False
                break
            start = _past_spaces(text, at + 1)
            at, key = _end_of_value(text, start), key + 1
            starts[column, row], ends[column, row] = start, at
            kept[row] &= at > start
        kept[row] = kept[row] and text[at] == CLOSE_OBJECT and text[at + 1] == NEWLINE
        at = until(text, at, NEWLINE, NEWLINE) + 1


@compiled
def encode_cells(
    text: Bytes,
    starts: Places,
    ends: Places,
    is_json: bool,
    slots: Places,
    codes: Places,
    firsts: Places,
    plain: Flags,
    out: Bytes,
) -> tuple[int, int]:
    """Number one column's distinct cells from 1. Return how many there are, and how much of `out` they fill.

    Each is written there as a line. One that is `plain` has lost its quotes, and needs no more decoding.
    `slots` is a hash table of zeros, whose length is a power of two.
    """
    count = filled = 0
    for row in range(len(codes)):
        start, length, digest = starts[row], ends[row] - starts[row], np.uint64(0)
        for at in range(start, start + length):
            digest = digest * np.uint64(131) + np.uint64(text[np.uintp(at)])
        slot = np.int64((digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(34)) & (len(slots) - 1)
        while slots[slot] and not _is_same(
            text, start, length, starts[firsts[slots[slot]]], ends[firsts[slots[slot]]]
        ):
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            count += 1
            slots[slot], firsts[count] = count, row
            quoted = int(length > 1 and text[start] == QUOTE)
            plain[count] = _is_plain(text, start + quoted, start + length - quoted, is_json and not quoted)
            trimmed = quoted if plain[count] else 0
            for at in range(start + trimmed, start + length - trimmed):
                out[np.uintp(filled)] = text[np.uintp(at)]
                filled += 1
            out[filled] = NEWLINE
            filled += 1
        codes[row] = slots[slot]
    return count, filled


@compiled
def scan_moves(
    text: Bytes,
    starts: Places,
    ends: Places,
    base: int,
    is_json: bool,
    kept: Flags,
    offsets: Numbers,
    moves: Numbers,
) -> None:
    """Read a column of all moves, or a column for each. A game that is not plain or `kept` gets no moves."""
    count, columns = 0, len(starts)
    for game in range(len(offsets) - 1):
        for column in range(columns * kept[game]):
            start, end = starts[column, game], ends[column, game]
            if start == end:
                continue
            after = _cell_moves(text, start, end, base, is_json, columns == 1, moves, count)
            is_mixed = (text[start] > NINE) != (text[starts[0, game]] > NINE) or (
                columns > 1 and text[start] == QUOTE
            )
            if after < 0 or is_mixed or (columns > 1 and after != offsets[game] + column + 1):
                count = offsets[game]
                break
            count = after
        count = count if count > offsets[game] + 1 else offsets[game]  # one number may be a move a digit
        offsets[game + 1] = count


@compiled
def scan_pairs(
    text: Bytes,
    starts: Places,
    ends: Places,
    base: int,
    is_json: bool,
    kept: Flags,
    offsets: Numbers,
    moves: Numbers,
) -> None:
    """As `scan_moves`, for one column in which each move is a row and a column."""
    for game in range(len(kept)):
        count, start, end = offsets[game], starts[0, game], ends[0, game]
        after = _cell_pairs(text, start, end, base, is_json, moves, count) if kept[game] else -1
        offsets[game + 1] = after if after > count + 2 else count


@internal
def _cell_pairs(text: Bytes, at: int, end: int, base: int, is_json: bool, moves: Numbers, count: int) -> int:
    """As `_cell_moves`, for a cell such as `7,7 7,8`, `(7, 7) (7, 8)` or `[[7, 7], [7, 8]]`."""
    is_quoted = text[at] == QUOTE
    at, end = at + is_quoted, end - is_quoted
    is_list = text[at] == OPEN and text[end - 1] == CLOSE
    at, end = at + is_list, end - is_list
    is_bracketed = text[at] == OPEN or text[at] == OPEN_ROUND
    opener, closer = text[at], CLOSE if text[at] == OPEN else CLOSE_ROUND
    if (is_list and not is_bracketed) or (is_json and not is_quoted and not (is_list and opener == OPEN)):
        return -1
    while at < end and (text[np.uintp(at)] == opener or not is_bracketed):
        at, row = _plain_number(text, at + is_bracketed)
        if row < 0 or text[np.uintp(at)] != COMMA:
            break
        at, col = _plain_number(text, at + 1 + (is_bracketed and text[np.uintp(at + 1)] == SPACE))
        if col < 0 or (is_bracketed and text[np.uintp(at)] != closer):
            break
        moves[np.uintp(count)] = square(row - base, col - base)
        at, count = at + is_bracketed, count + 1
        if at == end:
            return count
        has_comma = is_bracketed and text[np.uintp(at)] == COMMA
        has_space = text[np.uintp(at + has_comma)] == SPACE
        if not (has_comma or (has_space and not is_list)):
            break
        at += has_comma + has_space
    return -1


@internal
def _plain_number(text: Bytes, start: int) -> tuple[int, int]:
    """As `number_at`, but the value is -1 unless it has one or two digits and no leading zero."""
    at, number = number_at(text, start)
    return at, number if at == start + 1 or (at == start + 2 and number > 9) else -1


@internal
def _cell_moves(
    text: Bytes,
    at: int,
    end: int,
    base: int,
    is_json: bool,
    is_whole: bool,
    moves: Numbers,
    count: int,
) -> int:
    """Append the moves of a cell such as `5 9`, `[5, 9]`, `h8 i9` or `h8i9`. Return the new count, or -1.

    All its gaps must be alike, or its numbers might be pairs.
    """
    is_quoted = text[at] == QUOTE
    at, end = at + is_quoted, end - is_quoted
    is_list = is_whole and text[at] == OPEN and text[end - 1] == CLOSE
    at, end = at + is_list, end - is_list
    lettered, first_gap, is_bare = text[at] > NINE, -1, is_json and not is_quoted
    if is_bare and (lettered or is_list != is_whole):
        return -1
    while at < end:
        col = (text[np.uintp(at)] | 32) - LETTER_A if lettered else 0
        start = at + lettered
        at, number = number_at(text, start)
        if not 0 < at - start < 4 - lettered or (text[np.uintp(start)] == ZERO and at > start + 1):
            return -1
        moves[np.uintp(count)] = square(number - 1, col) if lettered else number + 1 - base
        count += 1
        if at == end or (
            not is_whole and not lettered and at + 2 == end and text[at] == DOT and text[at + 1] == ZERO
        ):
            return count
        gap = text[np.uintp(at)] if text[np.uintp(at)] in (SPACE, COMMA, SEMICOLON, DASH, BAR) else 0
        at += gap > 0
        at += gap == COMMA and text[np.uintp(at)] == SPACE
        if (first_gap >= 0 and gap != first_gap) or not (gap or lettered) or (is_bare and gap != COMMA):
            return -1
        first_gap = gap
    return -1


@internal
def _past_spaces(text: Bytes, at: int) -> int:
    while text[np.uintp(at)] == SPACE:
        at += 1
    return at


@internal
def _end_of_value(text: Bytes, at: int) -> int:
    """For a JSON value that holds no object, and no list but pairs. One that is not closed has no length."""
    if text[at] == OPEN and text[at + 1] == OPEN:
        end = until(text, at, CLOSE, COLON)
        while text[end] == CLOSE and text[end - 1] != CLOSE:
            end = until(text, end + 1, CLOSE, COLON)
        if text[end] == COLON:  # the list has ended otherwise, and this is the next key's
            return at
    elif text[at] == OPEN:
        end = until(text, at, CLOSE, CLOSE)
    elif text[at] == QUOTE:
        end = until(text, at + 1, QUOTE, BACKSLASH)
        while text[end] == BACKSLASH:
            end = until(text, end + 1 + (text[end + 1] != NEWLINE), QUOTE, BACKSLASH)
    else:
        return until(text, at, COMMA, CLOSE_OBJECT)
    return at if text[end] == NEWLINE else end + 1


@internal
def _is_same(text: Bytes, start: int, length: int, other: int, other_end: int) -> bool:
    same = 0
    while length == other_end - other > same and text[np.uintp(start + same)] == text[np.uintp(other + same)]:
        same += 1
    return same == length == other_end - other


@internal
def _is_plain(text: Bytes, start: int, end: int, is_number: bool) -> bool:
    """Whether a cell is its own text: it has no escape, and no space at either end."""
    if start == end or not (SPACE < text[start] <= TILDE and SPACE < text[end - 1] <= TILDE):
        return False
    for at in range(start, end):
        byte = text[np.uintp(at)]
        if byte < SPACE or byte in (QUOTE, BACKSLASH) or (is_number and not ZERO <= byte <= NINE):
            return False
    return not is_number or (end - start < 30 and (text[start] != ZERO or end - start == 1))
