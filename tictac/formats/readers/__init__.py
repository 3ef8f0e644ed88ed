"""One module for each format: it cuts a file into runs of records, and its `record_reader` reads one.

Queued chunks name these modules, so none may be renamed without a new version of the chunk format.
"""
