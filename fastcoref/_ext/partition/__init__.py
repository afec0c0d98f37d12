"""All of correlation clustering that needs no ILP solver."""
