"""``python -m fastcoref``."""

from fastcoref.cli import main

if __name__ == "__main__":  # workers started by spawn import this module too
    main()
