"""Decoders: from scores of pairs to a partition."""
