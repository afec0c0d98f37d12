"""Checking the numbers that users pass. Python's integers have no limit, and a float or a C type has."""

import math
from numbers import Integral, Real
from typing import Any

from fastcoref.core.errors import UsageError

_LARGEST = 10**40  # of a whole number; no count comes near it


def as_float(value: Any) -> float:
    """NaN, which fails every comparison, for what is no number; an infinity for what is too large."""
    if not isinstance(value, Real) or isinstance(value, bool):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def check_whole(name: str, value: Any, least: int = 1, most: int = _LARGEST) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise UsageError(f"{name} must be a whole number from {least}, not {brief(value)}")
    if int(value) > most:
        raise UsageError(f"{name} must be at most {most:,}, not {brief(value)}")


def brief(value: object) -> str:
    """For a message."""
    try:
        text = repr(value)
    except ValueError:  # Python does not print thousands of digits
        return "a number of thousands of digits"
    return text if len(text) <= 80 else f"{text[:77]}..."
