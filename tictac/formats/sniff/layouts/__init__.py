"""Recognising the formats that do not announce themselves. Each hands on to its module in `readers`."""
