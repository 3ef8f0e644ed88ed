"""Finding which columns of a table, or keys of JSON objects, hold the games or the boards."""
