"""Training the published systems."""
