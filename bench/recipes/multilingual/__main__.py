"""Builds `multilingual` from nothing: ``python -m bench.recipes.multilingual DATA WORK``.

Spanish comes in only at the second stage, so the model after the first shows what to expect of an unseen language.
Each finished epoch stays in WORK, and the same command carries on after an interruption.
"""

import sys
from pathlib import Path

from bench.recipes.multilingual.build import Build

if len(sys.argv) != 3:
    sys.exit(__doc__)
Build(Path(sys.argv[1]), Path(sys.argv[2])).finished()
