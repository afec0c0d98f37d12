"""Mention rows, pair features and the left-to-right loop of the published systems."""
