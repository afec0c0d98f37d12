"""Sizes past which input is refused at once. docs/guide.md lists them for users."""

MAX_DOCUMENT_CHARACTERS = 20_000_000  # twice Proust's Recherche
MAX_MODEL_BYTES = 1_000_000_000
