"""From characters to tokens, and from tokens to the integers that the network reads."""
