"""Games as bare numbers: on one line, on two, wrapped, or in one long stream."""
