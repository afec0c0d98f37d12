"""What is read off a clustering: entities and their names, explanations, resolved text."""
