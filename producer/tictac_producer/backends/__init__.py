"""What `Client` stands on: the database itself, or the HTTP service in front of it."""
