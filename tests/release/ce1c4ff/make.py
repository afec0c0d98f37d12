"""How the files beside this one were made, by release ce1c4ff with its ``dev`` extra. Never run it again."""

import os
import sys
from pathlib import Path

from tests.release.be46cba import make

if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parent)
    if os.path.exists("expected"):
        sys.exit("these files are never regenerated")
    for step in (make.make_models, make.make_batches, make.make_pickles, make.make_spacy):
        step()
