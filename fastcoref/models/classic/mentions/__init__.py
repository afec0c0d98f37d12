"""Heads and attributes of mentions, from whichever layers a document has, as one row of integers each."""
