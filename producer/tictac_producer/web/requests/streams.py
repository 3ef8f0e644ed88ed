"""An upload as a blocking stream. Nothing is taken from the socket until the reader asks for it."""

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from anyio import fail_after, from_thread
from fastapi import Request

from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.bodies import receive_piece
from tictac_producer.web.requests.multipart import FormReader

SILENCE_SECONDS = 120
MAX_FORM_FIELDS = 100


class Upload(NamedTuple):
    """A file that is arriving, and the fields of its form that came before it."""

    pieces: Iterator[bytes]  # raises a Refusal, rather than ending, unless the whole request has come
    filename: str | None
    fields: list[tuple[str, str]]

    def stream(self) -> BinaryIO:
        return io.BufferedReader(_PieceReader(self.pieces))


def receive_upload(request: Request, max_bytes: int) -> Upload:
    """The raw body, or the one file of a form. Call it, and read it, in one of AnyIO's threads."""
    pieces = body_pieces(request, max_bytes)
    form = FormReader.of(request.headers.get("content-type", ""), pieces)
    upload = _file_of(form) if form else Upload(pieces, None, [])
    if (first := next(filter(None, upload.pieces), None)) is None:
        raise Refusal(422, "empty_upload", "file", "the file is empty: send it as the body, or in a form")
    return upload._replace(pieces=chain([first], filter(None, upload.pieces)))


def body_pieces(request: Request, max_bytes: int) -> Iterator[bytes]:
    """The body as it arrives, for one of AnyIO's threads. Raises Refusal if it stalls or is too large."""
    too_large = Refusal(
        413, "too_large", "file", f"the upload is over this server's limit of {max_bytes:,} bytes"
    )
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_large
    received, more = 0, True
    while more:
        piece, more = from_thread.run(_receive_in_time, request)
        received += len(piece)
        if received > max_bytes:
            raise too_large
        yield piece


async def _receive_in_time(request: Request) -> tuple[bytes, bool]:
    try:
        with fail_after(SILENCE_SECONDS):
            return await receive_piece(request)
    except TimeoutError:
        raise Refusal(408, "stalled", "body", f"no data came for {SILENCE_SECONDS} seconds") from None


def _file_of(form: FormReader) -> Upload:
    fields: list[tuple[str, str]] = []
    for part in islice(form.parts(), MAX_FORM_FIELDS):
        if part.filename or part.name == "file":
            return Upload(_last_content(form), part.filename, fields)
        fields.append((part.name, form.text()))
    raise Refusal(422, "missing_field", "file", "the form holds no file")


def _last_content(form: FormReader) -> Iterator[bytes]:
    yield from form.content()
    for part in form.parts():
        if part.filename:
            raise Refusal(
                422, "several_files", part.name, "a form may hold one file: put several in a zip or tar"
            )
        message = (
            f"{part.name:.60} comes too late, as the file is read while it arrives: put it before the file"
        )
        raise Refusal(422, "field_after_file", part.name, message)


class _PieceReader(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._unread = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._unread = self._unread or memoryview(next(self._pieces, b""))
        count = min(len(buffer), len(self._unread))
        buffer[:count], self._unread = self._unread[:count], self._unread[count:]
        return count
