"""Encoders: from tokens to states in context."""
