"""The module paths of earlier releases lead to today's modules."""

from importlib import import_module

import pytest

from fastcoref._moved import MOVED
from tests.release.support import python

# Those that the docs and the entry points of release f4e3cd3 name, each with something that it held.
NAMED = {
    "fastcoref.cli": "main",
    "fastcoref.features.sets": "FEATURE_SETS",
    "fastcoref.learn.lexicon": "build",
    "fastcoref.learn.systems": "PUBLISHED",
    "fastcoref.spacy_component": "make_component",
}


@pytest.mark.parametrize(("module", "name"), NAMED.items())
def test_a_path_that_the_release_named_imports(module, name):
    assert hasattr(import_module(module), name)


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_an_old_path_gives_the_very_objects_of_the_new(old, new):
    classes = {name: value for name, value in vars(import_module(new)).items() if isinstance(value, type)}
    stand_in = import_module(old)
    assert stand_in.__spec__.origin is None, "a file has taken the old path"
    assert all(getattr(stand_in, name) is value for name, value in classes.items())


@pytest.mark.parametrize("module", ["fastcoref.nothing", "fastcoref.decode.dense", "fastcoref.document.nothing"])
def test_other_paths_stay_missing(module):
    with pytest.raises(ModuleNotFoundError):
        import_module(module)


def test_an_old_command_runs(tmp_path):
    assert "WORDNET CENSUS" in python("-m", "fastcoref.learn.lexicon", cwd=tmp_path).stderr


def test_importing_the_package_loads_no_old_path(tmp_path):
    loaded = python("-c", "import sys, fastcoref; print(*sys.modules)", cwd=tmp_path).stdout.split()
    assert "fastcoref" in loaded and not set(loaded) & set(MOVED)
