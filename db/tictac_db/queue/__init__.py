"""The queue: jobs, their chunks, the leases on those, and the workers that hold them."""
