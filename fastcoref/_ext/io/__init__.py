"""The readers' inner loops."""
