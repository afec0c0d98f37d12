import json
from itertools import pairwise

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import cli
from tests.paths import ROOT
from tests.support import result_of

STORY = ROOT / "examples" / "story.txt"
TEXT = "Maria runs a shop.\n\nShe opened her doors in 2004."


def texts(text, size):
    return [chunk.text for chunk in fastcoref.resolve(text).chunks(size)]


@pytest.mark.parametrize("size", [1, 7, 40, 150, 100_000])
def test_chunks_cover_the_text_and_fit(size):
    result = fastcoref.resolve(STORY.read_text(encoding="utf-8"))
    chunks, edits = result.chunks(size), result.edits()
    assert all(result.text[chunk.start : chunk.end] == chunk.text == chunk.text.strip() != "" for chunk in chunks)
    bounds = [0, *(place for chunk in chunks for place in (chunk.start, chunk.end)), len(result.text)]
    gaps = [result.text[end:start] for end, start in zip(bounds[::2], bounds[1::2], strict=True)]
    assert all(one <= other for one, other in pairwise(bounds)) and not "".join(gaps).strip()
    rebuilt = "".join(gap + chunk.resolved_text for gap, chunk in zip(gaps, chunks, strict=False)) + gaps[-1]
    assert rebuilt == result.resolved_text()
    for chunk in chunks:
        assert max(len(chunk.text), len(chunk.resolved_text)) <= size or chunk.resolved_text in {e.new for e in edits}


@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [
        ("Rain fell.\n\nWind blew. Snow came.", 25, ["Rain fell.", "Wind blew. Snow came."]),
        ("Rain fell. Wind blew. Snow came.", 25, ["Rain fell. Wind blew.", "Snow came."]),
        ("Rain fell on the old town.", 15, ["Rain fell on", "the old town."]),
        ("Rain fell.\n\n## Wind\n\nWind blew.", 25, ["Rain fell.", "## Wind\n\nWind blew."]),
        ("**Rain fell.** **Wind blew.**", 20, ["**Rain fell.**", "**Wind blew.**"]),
        ('<p>Rain fell.</p><p class="a b">Wind.</p>', 12, ["Rain fell.", "Wind."]),
        ('So. <p>Rain fell.</p><p class="a b">Wind.</p>', 30, ["So. <p>Rain fell.</p>", '<p class="a b">Wind.</p>']),
        ("Run this.\n\n```\na = 1\n\nb = 2\n```\n\nDone.", 22, ["Run this.", "```\na = 1\n\nb = 2\n```", "Done."]),
        ("9:01 Al: I go.\n9:02 Bo: I stay. Bye.", 33, ["9:01 Al: I go.", "9:02 Bo: I stay. Bye."]),
        ("", 10, []),
        (" \n", 10, []),
    ],
)
def test_where_chunks_are_cut(text, size, expected):
    assert texts(text, size) == expected


def test_a_chunk_names_its_entities_and_takes_the_options_of_resolved_text():
    result = result_of("{1 Ann} met {2 Bob} in {3 Leeds}. {4 I} saw {2 him} and {4 my} cat.")
    first, second = result.chunks(32, keep_pronouns=True)
    assert (first.entities, second.entities) == (["Bob"], ["Bob"])
    assert second.resolved_text == "I saw him [Bob] and my cat."
    assert result_of("{1 Ann} met {2 Bob}.", singletons=True).chunks()[0].entities == ["Ann", "Bob"]


@pytest.mark.parametrize("size", [0, -1, 2.5, "9", None, True])
def test_a_bad_size_is_refused(size):
    with pytest.raises(fastcoref.UsageError, match="max_characters"):
        result_of("{1 Ann} ran.").chunks(size)


def records(*options, input=TEXT):
    done = CliRunner().invoke(cli, ["resolve", *options], input=input, catch_exceptions=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_records_of_chunks_keep_the_other_fields():
    record = json.dumps({"id": 7, "url": "a", "body": TEXT})
    found = records("--to", "chunks", "--max-characters", "40", "--text-field", "body", input=record)
    chunks = fastcoref.resolve(TEXT).chunks(40)
    assert len(found) == 2 and found == [{"id": 7, "url": "a", "chunk": n, **c.to_dict()} for n, c in enumerate(chunks)]


@pytest.mark.parametrize("options", ["--to resolved", "--to chunks --max-characters 40"])
def test_details_hold_offsets_into_their_own_record(options):
    record = records(*options.split(), "--details")[-1]
    assert [(edit["old"], edit["new"]) for edit in record["edits"]] == [("She", "Maria"), ("her", "Maria's")]
    for edit in record["edits"]:
        assert record["text"][edit["start"] : edit["end"]] == edit["old"]
        assert record["resolved_text"][edit["new_start"] : edit["new_end"]] == edit["new"]
    entity = record["entities"][0]
    assert (entity["name"], entity["type"]) == ("Maria", "person")
    assert all(record["text"][each["start"] : each["end"]] == each["text"] for each in entity["mentions"])


def test_details_add_to_the_plain_record():
    entities = [cluster.to_dict() for cluster in fastcoref.resolve(TEXT).clusters]
    (record,) = records("--details")
    assert [character["name"] for character in record.pop("characters")] == ["Maria"]
    assert record == records()[0] | {"entities": entities, "quotations": []}


@pytest.mark.parametrize("options", ["--to chunks --max-characters 90 --replace speakers,pronouns", "--to resolved"])
def test_batch_writes_what_resolve_does(options, tmp_path):
    options = [str(STORY), *options.split(), "--details"]
    done = CliRunner().invoke(cli, ["batch", *options, "-o", str(tmp_path), "--workers", "1"], catch_exceptions=False)
    lines = [line for shard in sorted(tmp_path.glob("*.jsonl")) for line in shard.read_text("utf-8").splitlines()]
    assert done.exit_code == 0 and list(map(json.loads, lines)) == records(*options) != []


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--replace speakers", "--to resolved"),
        ("--to resolved --replace nouns", "pronouns, descriptions, speakers"),
        ("--to resolved --max-characters 5", "--to chunks"),
        ("--to conllu --details", "--to jsonl"),
    ],
)
@pytest.mark.parametrize("command", ["resolve", "batch"])
def test_an_option_that_would_be_ignored_is_refused(command, options, remedy, tmp_path):
    done = CliRunner().invoke(cli, [command, str(STORY), "-o", str(tmp_path / "out"), *options.split()])
    assert done.exit_code == 2 and remedy in done.stderr and not list(tmp_path.iterdir())
