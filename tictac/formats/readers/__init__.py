"""One module for each format, with `LAYOUTS`, `sniff` and `read`, as `tictac.formats.sniff.registry` describes."""
