"""Clusters for people to look at: on a terminal, or as a web page."""
