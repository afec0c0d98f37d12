"""Other libraries' ways to drive a resolver. Each module is imported only by its library."""
