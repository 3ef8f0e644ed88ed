"""What a sample of records shows: which field holds what, and the conventions that no record states."""
