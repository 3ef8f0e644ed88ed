"""The best tile for a board state, and the mistakes in a game. Numba loads only once a search needs it."""

from tictac.runtime.lazy import lazy


def warm_up() -> None:
    """Compile every kernel, or load it from the disk cache, so that no later call has to."""
    lazy("tictac.engine.warmup").load_kernels()
