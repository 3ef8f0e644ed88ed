"""Guessing how a file is written. It happens once, in the producer, and ends in a `Dialect`."""
