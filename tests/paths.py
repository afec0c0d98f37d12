from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
EARLY_MODEL = ROOT / "tests/release/f4e3cd3/models/neural.model"  # of the first format, with one scheme
