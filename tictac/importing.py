"""The lock around every import that is put off until a function needs it.

Python locks each module, but not each package. NumPy, Numba and others import themselves in cycles, so a
thread that enters one while another thread is loading it can find it half made, and fail.
"""

import os
import threading

one_import_at_a_time = threading.RLock()

if hasattr(os, "register_at_fork"):  # a child must not inherit it from a thread that it does not have
    os.register_at_fork(
        before=one_import_at_a_time.acquire,
        after_in_parent=one_import_at_a_time.release,
        after_in_child=one_import_at_a_time.release,
    )
