"""What a query can ask for: the filters, and the conditions on records that they come down to."""
