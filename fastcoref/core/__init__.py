"""Errors, limits, atomic files, and the types that every other part shares."""
