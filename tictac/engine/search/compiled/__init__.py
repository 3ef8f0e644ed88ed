"""The part of the search that Numba compiles. Python enters it through `kernels`."""
