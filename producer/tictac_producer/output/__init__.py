"""Results as files: exports, the report and pictures."""
