"""One module for each format: `cut` parts a file into records, and `record_reader` reads one.

Queued chunks name these modules, so none may be renamed without a new version of the chunk format.
"""
