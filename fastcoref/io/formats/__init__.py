"""A module for each file format, what they share, and the ``table`` that has a row for each."""
