"""How each shipped model and word list is made."""
