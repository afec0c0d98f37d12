"""How the weights that link entities across documents are made."""
