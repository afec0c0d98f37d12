"""A program written against release f4e3cd3 prints what it printed."""

import re

from tests.release.support import RELEASE, expected, python


def test_it_prints_what_it_printed(tmp_path):
    done = python(RELEASE / "program.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (RELEASE / "expected" / "program.txt").read_text(encoding="utf-8")


def test_it_names_every_name_argument_and_flag():
    source, surface = (RELEASE / "program.py").read_text(encoding="utf-8"), expected("surface.json")
    names = {name.rpartition(".")[2] for name in surface["names"]} | set(surface["spacy"])
    arguments = {argument[0] for each in surface["names"].values() for argument in each or ()} | set(surface["options"])
    flags = {flag for command in surface["commands"].values() for flag in command if flag.startswith("-")}
    assert names <= set(re.findall(r"\w+", source))
    assert arguments <= set(re.findall(r'(\w+)(?:=|":)', source))
    assert flags <= set(re.findall(r"-[\w-]+", source))
