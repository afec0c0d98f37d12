"""Pickles are plain data, and those of the releases need no private class."""

import copy
import dataclasses
import io
import json
import pickle
import pickletools
from functools import cache

import pytest

import fastcoref
from fastcoref import stored
from fastcoref.stored import forms, old_names
from tests.release.be46cba import observe
from tests.release.support import (
    RELEASE,
    assert_pickle_as_released,
    python,
)

SECOND = RELEASE.with_name("be46cba")
PICKLES = sorted(RELEASE.parent.glob("*/pickles/*.pickle"))
NAMED_CLASSES = ("component", "langchain", "llama-index", "errors", "names")  # which are public


def globals_in(pickled):
    """Protocol 3 gives each name with its opcode."""
    return {name for opcode, name, _ in pickletools.genops(pickled) if opcode.name == "GLOBAL"}


def assert_plain(thing):
    names = globals_in(pickle.dumps(thing, 3))
    assert {name for name in names if not name.startswith(("numpy", "builtins "))} == {"fastcoref.stored restore"}


def ids(path):
    return f"{path.parts[-3]}-{path.stem}"


@cache
def more():
    return pickle.loads((SECOND / "more.pickle").read_bytes())


class WithoutPrivateClasses(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("fastcoref") and not name.startswith("CoreferenceTransform") and name != "score":
            assert name in old_names.NAMED[module.removeprefix("fastcoref.")].split()
            return old_names.present(name)
        return super().find_class(module, name)


@pytest.mark.parametrize("path", [path for path in PICKLES if path.stem not in NAMED_CLASSES], ids=ids)
def test_a_new_pickle_names_only_the_restore_function(path):
    assert_plain(pickle.loads(path.read_bytes()))


def test_so_do_those_of_things_just_made(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Dana: I ran. Did you?\\nLuis: I did.", "sum": [1e999]}')
    resolver = fastcoref.load(aliases={"Dana": ["Dee"]})
    results = [resolver.resolve(next(fastcoref.read(tmp_path / "a.jsonl"))), resolver.resolve('"Go," said Ida.')]
    explanation = results[0].explain(*results[0].clusters[0][:2])
    things = [resolver, results, results[1].characters, results[0].chunks(), results[0].edits(), explanation]
    assert_plain(things)
    again = pickle.loads(pickle.dumps(things))
    assert repr(again) == repr(things) and again[-1].links[0].evidence
    assert again[1][0].document.source.fields == results[0].document.source.fields


def inner_forms(form):
    yield form
    for inner in getattr(form, "_inner", {}).values():
        yield from inner_forms(inner)


def test_no_form_forgets_a_field():
    roots = [form for form in vars(forms).values() if isinstance(form, forms.Form) and form is not forms._BARE_DOCUMENT]
    for form in (form for root in roots for form in inner_forms(root)):
        if dataclasses.is_dataclass(getattr(form, "build", None)):
            assert {field.name for field in dataclasses.fields(form.build)} - {"facts"} == set(form.names)


@pytest.mark.parametrize("again", [copy.deepcopy, lambda things: pickle.loads(pickle.dumps(things))])
def test_mentions_share_the_table_of_their_result(again):
    result = fastcoref.resolve("Ida ran. She won.")
    mention, result, cluster = again([result.clusters[0][1], result, result.clusters[0]])
    assert mention._table is result._table is cluster[0]._table
    assert result.explain(cluster[0], mention).linked


def test_a_later_version_says_so():
    restore, (_, *rest) = fastcoref.resolve("Ida ran.").__reduce__()
    with pytest.raises(fastcoref.FastcorefError, match=r"later release.*upgrade"):
        restore(stored.VERSION + 1, *rest)


@pytest.mark.parametrize("path", [path for path in PICKLES if path.parents[1] in (RELEASE, SECOND)], ids=ids)
def test_an_unversioned_pickle_opens_without_any_private_class(path):
    thing = WithoutPrivateClasses(io.BytesIO(path.read_bytes())).load()
    released = json.loads((path.parent.parent / "expected/pickles" / f"{path.stem}.json").read_text(encoding="utf-8"))
    assert_pickle_as_released(
        path, (observe if SECOND in path.parents else observe.first).pickled(path, thing), released
    )


@pytest.mark.parametrize("unpickler", [pickle.Unpickler, WithoutPrivateClasses])
def test_a_released_story_and_corrected_evidence(unpickler):
    pickled, said, cast, evidence = more()
    things = unpickler(io.BytesIO(pickled)).load()
    for story, explanations in (things, pickle.loads(pickle.dumps(things))):
        assert [(one.text, one.speaker and one.speaker[0].start) for one in story.quotations] == said
        assert [(one.name, one.aliases, one.pronouns, one.is_narrator) for one in story.characters] == cast
        # A classic link's lesser reasons were never stored, and come from today's tagger.
        assert [[link.evidence[:2] for link in one.links] for one in explanations] == [
            [e[:2] for e in one] for one in evidence
        ]


@pytest.mark.parametrize(
    "name",
    """f4e3cd3/pickles/partition f4e3cd3/pickles/resolver-default be46cba/pickles/resolver-aliases
    be46cba/pickles/cluster-chat be46cba/pickles/result-known be46cba/pickles/document-known
    be46cba/pickles/explanation-with-model""".split(),  # noqa: SIM905
)
def test_a_released_pickle_needs_no_import_before_it(name):
    done = python("-c", f"import pickle; pickle.load(open('{name}.pickle', 'rb'))", cwd=RELEASE.parent)
    assert done.returncode == 0, done.stderr


def test_other_names_stay_missing():
    with pytest.raises(ImportError):
        from fastcoref.core.document import Nothing  # noqa: F401
    with pytest.raises(ImportError):
        import fastcoref.decode.dense  # noqa: F401
