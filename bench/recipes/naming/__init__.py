"""How the weights that judge a name for resolved text, and the members of a plural, are made."""
