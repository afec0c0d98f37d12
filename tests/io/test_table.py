"""A format is one module and one row. The example of docs/contributing.md is added to a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastcoref

CONTRIBUTING = Path(__file__).parents[2] / "docs" / "contributing.md"
STORIES = "%story one\nAnn/0 oiled her/0 bicycle .\n%story two\nTom/0 said that he/0 was late .\n"


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A real copy, since a batch run's workers import the table for themselves."""
    section = CONTRIBUTING.read_text(encoding="utf-8").partition("## Adding a format")[2]
    module = re.findall("```python\n(.*?)```", section, re.DOTALL)[0]
    (row,) = re.findall(r"^ +Format\(.*\n", section, re.MULTILINE)
    root = tmp_path_factory.mktemp("extended")
    shutil.copytree(Path(fastcoref.__file__).parent, root / "fastcoref", ignore=shutil.ignore_patterns("*.c"))
    formats = root / "fastcoref" / "io" / "formats"
    (formats / "story.py").write_text(module, encoding="utf-8")
    table = (formats / "table.py").read_text(encoding="utf-8")
    table = table.replace("_ROWS = (\n", f"from fastcoref.io.formats import story\n_ROWS = (\n{row}")
    (formats / "table.py").write_text(table, encoding="utf-8")
    return root


@pytest.fixture
def python(extended, tmp_path):
    (tmp_path / "stories").write_text(STORIES)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(extended)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_read_recognises_it(python):
    printed = python("-c", "import fastcoref; print([(d.name, d.words[0]) for d in fastcoref.read('stories')])")
    assert printed == "[('one', 'Ann'), ('two', 'Tom')]\n"


def test_convert_reads_and_writes_it(python, tmp_path):
    python("-m", "fastcoref", "convert", "stories", "--from", "story", "--to", "jsonl", "-o", "records")
    records = map(json.loads, (tmp_path / "records").read_text().splitlines())
    assert [record["clusters"] for record in records] == [[[[0, 0], [2, 2]]], [[[0, 0], [3, 3]]]]
    assert python("-m", "fastcoref", "convert", "records", "--to", "story") == STORIES


def test_resolve_and_batch_answer_in_it(python, tmp_path):
    (tmp_path / "unlinked").write_text(STORIES.replace("her/0", "her/1").replace("he/0", "he/1"))
    assert python("-m", "fastcoref", "resolve", "unlinked", "--mentions", "gold") == STORIES
    for _ in range(2):  # the second run must know the shards for its own
        python("-m", "fastcoref", "batch", "unlinked", "--mentions", "gold", "-o", "out", "--workers", "1")
        (shard,) = (tmp_path / "out").glob("part-*")
        assert (shard.suffix, shard.read_text()) == (".story", STORIES)
