"""Reading results. Per-chunk counts decide which rows are read at all, so no second index is needed."""
