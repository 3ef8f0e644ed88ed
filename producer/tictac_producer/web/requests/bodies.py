"""Reading small request bodies, and describing them in the OpenAPI document."""

from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from tictac_producer.web.problems import Refusal, first_fault

Model = TypeVar("Model", bound=BaseModel)

MAX_BODY_BYTES = 64_000

_BODY = "tictac.body"  # a key of the scope


async def receive_piece(request: Request) -> tuple[bytes, bool]:
    """The next bytes of the body, and whether more follow."""
    message = await request.receive()
    if message["type"] == "http.disconnect":
        raise Refusal(400, "incomplete_body", "body", "the connection closed before the body ended")
    return message.get("body", b""), message.get("more_body", False)


async def read_body(request: Request) -> bytes:
    """The whole body, however often it is asked for."""
    body, more = request.scope.get(_BODY, b""), _BODY not in request.scope
    while more:
        piece, more = await receive_piece(request)
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise Refusal(413, "too_large", "body", f"the body must be at most {MAX_BODY_BYTES:,} bytes")
    request.scope[_BODY] = body
    return bytes(body)


def parse_json(text: bytes | str, field: str) -> Any:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(400, "bad_json", field, f"the {field} is not JSON: {error}") from None


def parse_object(body: bytes) -> dict[str, Any]:
    if not isinstance(fields := parse_json(body, "body"), dict):
        raise Refusal(422, "invalid_field", "body", "the body must be a JSON object")
    return fields


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise first_fault(error) from None


async def read_model(request: Request, model: type[Model]) -> Model:
    """Read the body as JSON, whatever its Content-Type says, since `curl -d` calls everything a form."""
    return validated(model, parse_object(await read_body(request)))


def documented_body(schemas: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """`openapi_extra` for a route that reads its own body, from a schema for each media type."""
    content = {media_type: {"schema": schema} for media_type, schema in schemas.items()}
    return {"requestBody": {"required": True, "content": content}}


def documented_json(model: type[BaseModel]) -> dict[str, Any]:
    return documented_body({"application/json": model.model_json_schema()})
