"""The feature sets of the published systems, by name, and which arcs of a document exist."""
