"""The matching behind CEAF."""
