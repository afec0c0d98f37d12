"""Tokens, words as integers, and dependency trees."""
