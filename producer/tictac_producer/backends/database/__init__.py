"""The backend that speaks to the database and the broker itself, and its operations by subject."""
