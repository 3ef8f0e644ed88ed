"""Putting work into the queue: from files to stored chunks, and word of them to the workers."""
