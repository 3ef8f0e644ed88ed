"""Results as files: exports and pictures."""
