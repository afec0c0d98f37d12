"""``python -m fastcoref``."""

import sys

from fastcoref.cli import main

if __name__ == "__main__":  # workers started by spawn import this module too
    sys.exit(main())
