"""The code, the docs and release f4e3cd3 agree on what is public.

A name, argument or flag that the code offers must be in the docs. One that is in the docs, or was released, must be
in the code.
"""

import builtins
import pickle
import re
from dataclasses import asdict
from functools import cache

import click
import pytest
import spacy

import fastcoref
from fastcoref.cli import COMMANDS, cli
from fastcoref.models.base import Options
from tests.paths import ROOT
from tests.release.f4e3cd3 import observe
from tests.release.support import RELEASE, expected

RELEASED = expected("surface.json")
# Where each kind of object is described.
SECTIONS = {
    "Resolver": ["api.md#resolving"],
    "Conversation": ["api.md#resolving"],
    "Turn": ["api.md#resolving"],
    "Result": ["api.md#results"],
    "Cluster": ["api.md#results"],
    "Mention": ["api.md#results"],
    "explanation": ["api.md#results"],
    "link": ["api.md#results"],
    "Chunk": ["api.md#results"],
    "Character": ["api.md#books"],
    "Quotation": ["api.md#books"],
    "EntityTable": ["api.md#entities-across-documents"],
    "Entity": ["api.md#entities-across-documents"],
    "Edit": ["api.md#replacing-pronouns"],
    "Document": ["api.md#documents"],
    "scores": ["api.md#scoring-training-and-corpora"],
    "interval": ["api.md#scoring-training-and-corpora"],
    "summary": ["api.md#scoring-training-and-corpora", "batch.md"],
    "partition": ["api.md#clustering-any-matrix", "solvers.md#partition"],
    "affinity": ["api.md#clustering-any-matrix"],
}
# Attributes that are private though they have no underscore, because other parts of the package read them.
PRIVATE = {
    "Document": """sentence_starts offsets speakers addressees lemmas upos xpos feats deprels parents constituents
        named_entities gold source is_raw came_as_text sentence_of_tokens with_text given_turns layout outline
        known facts token_speakers speaker_of_tokens with_speakers by_speaker with_known_tokens with_tokens""",
    "explanation": "first second",
    "scores": "names counts match singletons f1 setting",
}
# Defaults that follow the model. A value that the caller gives keeps its meaning.
TUNED = {"min_probability", "timeout"}


def docs(place):
    """A page, or one section of it, without its examples."""
    page, _, anchor = place.partition("#")
    text = re.sub(r"^```.*?^```$", "", (ROOT / "docs" / page).read_text(encoding="utf-8"), flags=re.M | re.S)
    sections = re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", text, re.M | re.S)
    by_anchor = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"): body for title, body in sections}
    return by_anchor[anchor] if anchor else text


def code_in(text):
    return re.findall(r"`([^`]+)`", text)


def words_in(text):
    """The identifiers in code spans. A flag counts as the keyword of the same name."""
    return {word.strip("-").replace("-", "_") for word in re.findall(r"[\w-]+", " ".join(code_in(text)))}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(code_in(text))))


@cache
def objects():
    summary = pickle.loads((RELEASE / "pickles" / "summary.pickle").read_bytes())
    result = fastcoref.resolve('"Go," said Ida.')
    added = {"Chunk": result.chunks()[0], "Character": result.characters[0], "Quotation": result.quotations[0]}
    chat = fastcoref.load().conversation()
    added |= {"Conversation": chat, "Turn": chat.add("user", "Go.")}
    entities = fastcoref.link_entities([result])
    added |= {"EntityTable": entities, "Entity": entities[0]}
    return observe.objects() | {"summary": summary} | added


def members(kind):
    thing = objects()[kind]
    foreign = {
        name for base in type(thing).__mro__ if not base.__module__.startswith("fastcoref") for name in dir(base)
    }
    return {name for name in dir(thing) if name[0] != "_"} - foreign - set(PRIVATE.get(kind, "").split())


@cache
def public():
    """Every public thing, by a name such as "load" or "Result.edits"."""
    names = {name: getattr(fastcoref, name) for name in fastcoref.__all__}
    return names | {f"{kind}.{name}": getattr(objects()[kind], name) for kind in SECTIONS for name in members(kind)}


def functions():
    return {name: value for name, value in public().items() if callable(value) and not isinstance(value, type)}


def documented_calls():
    """Each call that api.md writes out: its name, its arguments, and its line."""
    pattern = r"`(?:[A-Z]\w+\.)?(\w+)\(([^`]*)\)`"
    return [(*call, line) for line in docs("api.md").splitlines() for call in re.findall(pattern, line)]


def flags(command):
    found = observe.flags(cli.get_command(None, command))
    return {flag: choices for flag, choices in found.items() if flag.startswith("-")}


def spacy_config():
    spacy.blank("en")  # which registers the factory
    return spacy.Language.get_factory_meta("fastcoref").default_config


# What the code offers is in the docs


def test_every_name_is_documented():
    assert {*fastcoref.__all__, *asdict(Options())} <= words_in(docs("api.md"))


@pytest.mark.parametrize("kind", SECTIONS)
def test_every_attribute_is_documented(kind):
    assert members(kind) <= words_in("\n".join(map(docs, SECTIONS[kind]))), "document it, or list it in PRIVATE"


def test_every_public_class_is_guarded():
    classes = {name for name, value in public().items() if isinstance(value, type) and not issubclass(value, Exception)}
    assert classes <= set(SECTIONS)


def test_every_argument_is_documented():
    """With its call, or on a page that the call's line links to."""
    for name, function in functions().items():
        lines = "\n".join(line for called, _, line in documented_calls() if called == name.rpartition(".")[2])
        linked = [docs(place) for place in re.findall(r"\]\((\w+\.md[^)]*)\)", lines) if "**settings" in lines]
        assert {argument for argument, *_ in observe.arguments(function)} <= words_in("\n".join([lines, *linked])), name


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented(command):
    text = docs(f"cli.md#{command}") + docs("cli.md#resolve") * (command == "batch")
    assert set(flags(command)) <= flags_in(text)
    named = words_in("\n".join(map(docs, ["cli.md", "formats.md", "methods.md"])))
    choices = {choice for each in observe.flags(cli.get_command(None, command)).values() for choice in each}
    assert {choice.replace("-", "_") for choice in choices} <= named


def test_every_key_of_the_spacy_component_is_documented():
    assert set(spacy_config()) <= words_in(docs("guide.md#spacy"))


# What the docs name is in the code


def test_documented_calls_exist_with_their_arguments():
    calls = [(name, listed) for name, listed, _ in documented_calls() if not hasattr(builtins, name)]
    assert len(calls) > 20
    for name, listed in calls:
        named = re.findall(r"(?:^|, )(\w+)", listed)
        namesakes = [each for full, each in functions().items() if full.rpartition(".")[2] == name]
        assert named in [[argument for argument, *_ in observe.arguments(each)][: len(named)] for each in namesakes], (
            name
        )


def test_the_rows_of_a_class_table_are_its_attributes():
    tables = re.findall(r"^\| `(\w+)`[^\n]*\n\| --- [^\n]*\n((?:\|[^\n]*\n)+)", docs("api.md"), re.M)
    assert {"Result", "Cluster", "Mention"} <= {kind for kind, _ in tables}
    for kind, rows in tables:
        assert set(re.findall(r"`(\w+)", " ".join(re.findall(r"^\| (.*?) \|", rows, re.M)))) <= members(kind)


def test_every_name_in_the_reference_exists():
    known = {part for name in public() for part in name.split(".")} | {*asdict(Options()), *COMMANDS, *dir(builtins)}
    known |= {argument for function in functions().values() for argument, *_ in observe.arguments(function)}
    values = (observe.flags(cli.get_command(None, command)).values() for command in COMMANDS)
    known |= {choice for each in values for choices in each for choice in choices}
    assert set(filter(str.isidentifier, code_in(docs("api.md")))) <= known


def test_documented_batch_settings_exist():
    cells = re.findall(r"^\| `--[^|]*\| (`\w+`(?:, `\w+`)*) \|", docs("batch.md"), re.M)
    assert cells and words_in(" ".join(cells)) <= {name for name, *_ in observe.arguments(fastcoref.run_batch)}


def test_documented_commands_and_flags_exist():
    everywhere = {flag for command in COMMANDS for flag in flags(command)} | {"--help", "--version"}
    assert flags_in(docs("cli.md")) - {"-m"} <= everywhere  # python -m
    for command in set(re.findall(r"`fastcoref ([a-z]+)", docs("cli.md"))):
        assert command in COMMANDS
        first_cells = re.findall(r"^\| (.*?) \|", docs(f"cli.md#{command}"), re.M)
        assert flags_in(" ".join(first_cells)) <= set(flags(command)), command


# What was released is in the code


@pytest.mark.parametrize(("name", "released"), RELEASED["names"].items(), ids=list(RELEASED["names"]))
def test_a_released_name_keeps_its_arguments(name, released):
    assert name in public()
    if released is None:
        return
    current = observe.arguments(public()[name])
    positional = [argument for argument, by_position, _ in released if by_position]
    assert [argument for argument, by_position, _ in current if by_position][: len(positional)] == positional
    old, new = ({argument: default for argument, _, default in each} for each in (released, current))
    assert old.keys() <= new.keys()
    assert all(new[argument] is not None for argument in new.keys() - old.keys()), "a new argument needs a default"
    kept = {argument for argument, default in old.items() if default is not None} - TUNED
    assert {argument: new[argument] for argument in kept} == {argument: old[argument] for argument in kept}


def test_released_options_keep_their_defaults():
    for released, current in ((RELEASED["options"], asdict(Options())), (RELEASED["spacy"], spacy_config())):
        assert released.keys() <= current.keys()
        assert all(current[name] == released[name] for name in released.keys() - TUNED)


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_released_command_keeps_its_flags_and_their_choices(command):
    assert command in COMMANDS
    current = cli.get_command(None, command)
    types = {flag: each.type for each in current.params for flag in each.opts + each.secondary_opts}
    for flag, choices in RELEASED["commands"][command].items():
        if flag.startswith("-") or choices:  # the name of a positional argument is private
            assert flag in types
            assert not isinstance(types[flag], click.Choice) or set(choices) <= set(types[flag].choices), flag
