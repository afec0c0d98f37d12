import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import fastcoref

RELEASE = Path(__file__).parent / "f4e3cd3"


def expected(name):
    return json.loads((RELEASE / "expected" / name).read_text(encoding="utf-8"))


def assert_as_released(observed, released):
    """Equal as JSON, but for the last digits of a float, which differ between C libraries."""
    assert json.loads(json.dumps(observed)) == _tolerant(released)


def _tolerant(value):
    if isinstance(value, dict):
        return {key: _tolerant(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_tolerant, value))
    return pytest.approx(value, abs=2e-4) if isinstance(value, float) else value


def python(*arguments, cwd):
    """Runs a new interpreter on the fastcoref that is under test."""
    environment = {**os.environ, "PYTHONPATH": str(Path(fastcoref.__file__).parent.parent), "PYTHONUTF8": "1"}
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, input="", capture_output=True, encoding="utf-8"
    )
