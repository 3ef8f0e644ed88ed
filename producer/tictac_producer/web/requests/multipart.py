"""Reading a multipart form as it arrives. Starlette's own reader would first copy each file to disk."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Self

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from tictac_producer.web.problems import Refusal
from tictac_producer.web.requests.bodies import MAX_BODY_BYTES


class Part(NamedTuple):
    name: str
    filename: str | None


class FormReader:
    """Take a part from `parts`, and then its content from `content` or `text`."""

    def __init__(self, boundary: bytes, pieces: Iterator[bytes]) -> None:
        self._boundary, self._pieces = boundary, pieces
        self._parsed: deque[Part | bytes | None] = deque()  # None ends a part
        self._header, self._disposition = bytearray(), b""
        self._ended = False
        self._events = self._parse()

    @classmethod
    def of(cls, content_type: str, pieces: Iterator[bytes]) -> Self | None:
        """None if the body is no multipart form."""
        media_type, parameters = parse_options_header(content_type)
        if media_type != b"multipart/form-data":
            return None
        if not (boundary := parameters.get(b"boundary")):
            raise Refusal(400, "bad_form", "Content-Type", "a multipart Content-Type must name its boundary")
        return cls(boundary, pieces)

    def parts(self) -> Iterator[Part]:
        return (event for event in self._events if isinstance(event, Part))

    def content(self) -> Iterator[bytes]:
        while isinstance(event := next(self._events, None), bytes):
            yield event

    def text(self) -> str:
        text = b""
        for piece in self.content():
            text += piece
            if len(text) > MAX_BODY_BYTES:
                raise Refusal(413, "too_large", "body", f"a field must be at most {MAX_BODY_BYTES:,} bytes")
        return text.decode(errors="replace")

    def _parse(self) -> Iterator[Part | bytes | None]:
        try:
            parser = self._parser()
            for piece in self._pieces:
                parser.write(piece)
                while self._parsed:
                    yield self._parsed.popleft()
        except FormParserError as error:
            raise Refusal(400, "bad_form", "body", f"the body is not a multipart form: {error}") from None
        if not self._ended:
            raise Refusal(400, "bad_form", "body", "the form stops before its closing boundary")

    def _parser(self) -> MultipartParser:
        def add_to_header(data: bytes, start: int, end: int) -> None:
            self._header += data[start:end]

        def end_header() -> None:
            if self._header.lower().startswith(b"content-disposition"):
                self._disposition = bytes(self._header)
            self._header.clear()

        def begin_content() -> None:
            parameters = parse_options_header(self._disposition)[1]
            name, filename = (
                parameters.get(key, b"").decode(errors="replace") for key in (b"name", b"filename")
            )
            self._parsed.append(Part(name, filename or None))
            self._disposition = b""

        def end_form() -> None:
            self._ended = True

        return MultipartParser(
            self._boundary,
            {
                "on_header_field": add_to_header,
                "on_header_value": add_to_header,
                "on_header_end": end_header,
                "on_headers_finished": begin_content,
                "on_part_data": lambda data, start, end: self._parsed.append(bytes(data[start:end])),
                "on_part_end": lambda: self._parsed.append(None),
                "on_end": end_form,
            },
        )
