"""Bringing the databases of earlier releases up to date."""
