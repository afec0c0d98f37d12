"""A command keeps the user's files, their modes, and every field of their records."""

import json
import os
import stat
from decimal import Decimal

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import cli
from tests.io import samples
from tests.release.support import RELEASE

TEXT = "Peter left. He ran."
OURS = ["clusters", "entities", "edits", "characters", "quotations", "resolved_text", "notes", "chunk", "start", "end"]
VIEWS = [[], ["--details"], ["--to", "resolved", "--details"], ["--to", "chunks"], ["--to", "chunks", "--details"]]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.saved(tmp_path, TEXT, "a.txt")


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, arguments, stdin, catch_exceptions=False)


def resolved(record, *options):
    done = run("resolve", *options, stdin=json.dumps(record))
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


@posix_only
@pytest.mark.parametrize("output", ["itself", "link", "hard link"])
@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("resolve a.txt --aliases names.tsv", "names.tsv"),
        ("characters a.txt --aliases names.tsv", "names.tsv"),
        ("resolve a.txt --model my.model", "my.model"),
        ("resolve a.txt --to html --key keys", "keys/key.jsonl"),
        ("resolve corpus.zip", "corpus.zip"),
        ("resolve zip://a.txt::corpus.zip", "corpus.zip"),
        ("resolve file://a.txt", "a.txt"),
        ("convert story.apf.xml --to jsonl", "story.sgm"),
        ("train default --train keys --start my.model", "my.model"),
    ],
)
def test_no_file_that_is_read_is_written_over(tmp_path, command, file, output):
    (tmp_path / "keys").mkdir()
    model = (RELEASE / "models" / "neural.model").read_bytes()
    files = {"names.tsv": "Peter\tPete", "my.model": model, "keys/key.jsonl": samples.json_line(text=TEXT, clusters=[])}
    for name, content in (files | {"story.apf.xml": samples.APF, "story.sgm": samples.SGM}).items():
        samples.saved(tmp_path, content, name)
    samples.packed(tmp_path / "corpus.zip", {"a.txt": TEXT})
    before = (tmp_path / file).read_bytes()
    if output != "itself":
        (os.symlink if output == "link" else os.link)(file, "out")
    done = run(*command.split(), "-o", file if output == "itself" else "out")
    assert (done.exit_code, (tmp_path / file).read_bytes()) == (2, before), done.output


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_file_that_is_replaced_keeps_its_mode(tmp_path, mode):
    (output := tmp_path / "out.jsonl").touch()
    output.chmod(mode)
    assert run("resolve", "a.txt", "-o", "out.jsonl").exit_code == 0
    assert output.read_text() and stat.S_IMODE(output.stat().st_mode) == mode


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
@pytest.mark.parametrize("value", ["mine", 7, ["ORG", "PERSON"], [[1, 2], [3]], [{"name": "Acme"}], {"a": 1}])
def test_a_field_that_has_the_name_of_one_of_ours_is_kept(view, value):
    (plain,) = resolved({"id": 1, "text": TEXT}, *view)
    for key in OURS:
        (record,) = resolved({"id": 1, "text": TEXT, key: value, f"input_{key}": "also mine"}, *view)
        kept = {f"input_input_{key}" if key in plain else key: value, f"input_{key}": "also mine"}
        assert record == plain | kept


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
@pytest.mark.parametrize("text", [TEXT + ' "Go," he said.', "Der Bäcker schloss seinen Laden. Er ging nach Hause."])
def test_our_own_fields_of_an_earlier_run_are_replaced(view, text):
    (first,) = resolved({"id": 1, "text": text, "entities": "mine"}, *view, "--link-bias", "-99")
    assert resolved(first, *view) == resolved({"id": 1, "text": text, "entities": "mine"}, *view)


def test_a_table_keeps_its_own_column_of_clusters(tmp_path):
    samples.saved(tmp_path, f"text,clusters\n{TEXT},07\n", "a.csv")
    for source, output in (("a.csv", "b.csv"), ("b.csv", "c.csv")):
        assert run("resolve", source, "-o", output).exit_code == 0
        assert (tmp_path / output).read_text().splitlines() == [
            "text,input_clusters,clusters",
            f'{TEXT},07,"[[[0, 5], [12, 14]]]"',
        ]


@pytest.mark.parametrize("number", ["1e999", "-1E+999", "1e-999", "0.1234567890123456789012", "12345678901234567890.5"])
def test_a_number_keeps_its_value(number):
    line = f'{{"text": "{TEXT}", "n": [{number}]}}'
    assert json.loads(run("resolve", stdin=line).stdout, parse_float=Decimal)["n"] == [Decimal(number)]
    assert f"[{number}]" in run("resolve", "--to", "csv", stdin=line).stdout


@pytest.mark.parametrize("fields", [{"html": "x" * 300_000}, {f"f{n}": "x" * 100 for n in range(3000)}])
def test_large_fields_go_with_the_first_chunk_alone(fields):
    record = {"id": 1, "url": "a.html", "text": "Peter left. " * 200, **fields}
    first, *others = resolved(record, "--to", "chunks", "--max-characters", "12")
    assert len(others) == 199 and first.items() >= fields.items()
    assert all((chunk["id"], chunk["url"]) == (1, "a.html") and len(json.dumps(chunk)) < 2500 for chunk in others)


def test_notes_are_in_the_record(tmp_path):
    text = "Der Bäcker schloss seinen Laden. Er ging langsam nach Hause, weil er müde war."
    notes = list(fastcoref.resolve(text).notes)
    assert notes and all(resolved({"text": text}, *view)[0]["notes"] == notes for view in VIEWS)
    fastcoref.run_batch(samples.saved(tmp_path, text, "b.txt"), "out", output_format="resolved", workers=1)
    assert json.loads(next((tmp_path / "out").glob("part-*")).read_bytes())["notes"] == notes


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("clusters", [[["cat", "dog"]]]),
        ("clusters", [[[51.5, -0.1], [48.9, 2.4]]]),
        ("clusters", [{"label": "sport", "mentions": 4}]),
        ("entities", [{"name": "Acme", "type": "ORG", "mentions": 3}]),
        ("entities", [{"name": "Acme", "type": "ORG", "mentions": [{"text": "Acme"}]}]),
        ("entities", [{"name": "Acme", "type": "ORG", "mentions": [{"start": 0, "end": 4}], "salience": 0.9}]),
    ],
)
def test_a_field_that_only_resembles_ours_is_kept(key, value):
    (record,) = resolved({"text": TEXT, key: value}, "--details")
    assert record[f"input_{key}"] == value
