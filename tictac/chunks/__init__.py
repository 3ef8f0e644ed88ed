"""Input on its way to a worker: segments of files, and the bytes that a chunk of them is stored as."""
