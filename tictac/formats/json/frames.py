"""Tables that are one JSON object, column by column or as `columns` and `data`, as pandas writes them."""

from typing import Any

from tictac.formats.json.shapes import is_game, is_record, roles_of


def rows_of_frame(value: object) -> list[dict[str, Any]] | None:
    """An object for each row, or None if the value is no such table."""
    if not isinstance(value, dict) or not value:
        return None
    header, data = value.get("columns"), value.get("data")
    if isinstance(header, list) and isinstance(data, list):
        fits = all(isinstance(row, list) and len(row) == len(header) for row in data)
        return [dict(zip(map(str, header), row, strict=True)) for row in data] if fits and data else None
    columns = list(value.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        if not all(map(str.isdecimal, columns[0])) or _is_board_by_sector(value):
            return None
        return [{name: column[row] for name, column in value.items()} for row in columns[0]] or None
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        roles = roles_of(tuple(value))
        if any(_are_records(value[name]) for name in (*roles["moves"], *roles["board"])):
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _is_board_by_sector(fields: dict[str, Any]) -> bool:
    cells = [cell for name in roles_of(tuple(fields))["board"] for cell in fields[name].values()]
    return bool(cells) and all(len(str(cell)) <= 4 for cell in cells)


def _are_records(items: list[Any]) -> bool:
    """Rather than the moves of one game, or the rows of one board."""
    return 2 * sum(is_record(item) or (is_game(item) and len(item) > 4) for item in items) > len(items)
