import csv
import io
import json

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import cli
from tests.dialogue.test_quotations import ELIZABETH, FERRY, THORNE

HEADER = """The Project Gutenberg EBook of The Ferry, by Jane Quill

Author: Jane Quill. She wrote to Michael Hart.

*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***

Produced by David Widger and Anna Price

"""
LICENCE = """

*** END OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***

Professor Michael S. Hart is the originator of the concept. He said, "You may copy it." Write to Dr. Gregory Newby.
"""


def people(result):
    return {frozenset(character.aliases) for character in result.characters if character.aliases}


def test_the_cast_of_a_scene(reader):
    result = reader.resolve(FERRY)
    assert {one.name: (one.pronouns, len(one.quotations)) for one in result.characters if one.name != "Tom"} == {
        ELIZABETH: (("she", "her"), 5),
        THORNE: (("he", "him"), 2),
        "Mrs. Thorne": (("she", "her"), 1),
    }
    assert set(result.characters[0].aliases) == {ELIZABETH, "Elizabeth", "Miss Marlow", "Lizzy"}
    sizes = [len(one.cluster) for one in result.characters]
    assert sizes == sorted(sizes, reverse=True) and all(one.cluster in result.clusters for one in result.characters)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Mrs. Vane sat down. Mr. Vane stood. Miss Vane sang.", ["Mrs. Vane", "Mr. Vane", "Miss Vane"]),
        pytest.param(
            "Mrs. Vane sat down. Later Aunt Vane came in, and she scolded Mrs. Vane.",
            ["Mrs. Vane", "Aunt Vane"],
            marks=pytest.mark.xfail(strict=True, reason="the scorer of names joins the two"),
        ),
        ("William Orr came home late. Bill was tired, and he slept.", ["William Orr|Bill"]),
        ("Katherine Hale spoke first. Then Katharine Hale sat down.", ["Katherine Hale|Katharine Hale"]),
        ("Thomas and Tom went fishing. Thomas rowed, and Tom slept.", ["Thomas", "Tom"]),
        ("John Vane bowed. Mrs. John Vane did not.", ["John Vane", "Mrs. John Vane"]),
        ("Captain Vane saluted. General Vane did not.", ["Captain Vane", "General Vane"]),
    ],
)
def test_who_is_who(reader, text, wanted):
    assert people(reader.resolve(text)) == {frozenset(names.split("|")) for names in wanted}


@pytest.mark.xfail(strict=True, reason="the ranker holds to the same words, and gives every use to the first man")
def test_a_shared_name_is_decided_where_it_stands(reader):
    rain = "The rain went on over the fields and the long road to the coast.\n\n" * 900
    scenes = [
        f"{given} Vane came in. {given} sat down. Mr. Vane took off his hat.\n\n" for given in ("Henry", "Arthur")
    ]
    result = reader.resolve(rain.join(scenes * 2))
    assert people(result) == {frozenset([f"{given} Vane", given, "Mr. Vane"]) for given in ("Henry", "Arthur")}


def test_a_narrator_is_a_character_and_gets_a_name_by_being_called(reader):
    talk = '"What do you see, Pell?" asked Mrs. Vane.\n\n"Nothing at all," I answered.\n\n' * 3
    narrator, lady = sorted(reader.resolve("I took my seat. " + talk).characters, key=lambda one: not one.is_narrator)
    assert (narrator.name, narrator.is_narrator, len(narrator.quotations), lady.name) == ("Pell", True, 3, "Mrs. Vane")
    assert [one.name for one in reader.resolve("I took my seat. I slept.").characters] == ["narrator"]


@pytest.mark.parametrize(
    "text", ["", " \n", "The river runs through Leeds. It floods in March.", '"Nay," ran the sign. Acme Corp. sold it.']
)
def test_no_people_no_cast(reader, text):
    assert reader.resolve(text).characters == []


def test_project_gutenberg_has_no_part(reader):
    result = reader.resolve(HEADER + FERRY + LICENCE)
    assert people(result) == people(reader.resolve(FERRY)) and len(result.characters) == 4
    assert all(one.text in FERRY for one in result.quotations)
    assert reader.resolve(HEADER + LICENCE).characters == []


def test_aliases_join_and_name_a_character():
    text = 'Miss Taylor left in May. "I am married," said Mrs. Weston.'
    (anne,) = fastcoref.resolve(text, aliases={"Anne Weston": ["Miss Taylor", "Mrs. Weston"]}).characters
    assert (anne.name, len(anne.quotations)) == ("Anne Weston", 1)


def test_speakers_of_a_transcript_are_its_cast(reader):
    result = reader.resolve(fastcoref.Document.from_turns([("Lena", "I booked it."), ("Raj", "I owe you.")]))
    assert sorted(one.name for one in result.characters) == ["Lena", "Raj"]


def test_tokens_have_a_cast_too(reader):
    words = [["“", "Go", ",", "”", "said", "Ida", "Marsh", "."], ["She", "left", "."]]
    (ida,) = reader.resolve(fastcoref.Document.from_tokens(words)).characters
    assert (ida.name, [one.text for one in ida.quotations]) == ("Ida Marsh", ["“ Go , ”"])


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ferry.txt").write_text(FERRY)
    (tmp_path / "river.txt").write_text("The river floods.")

    def run(*arguments, **options):
        result = CliRunner().invoke(cli, arguments, **options)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_the_command_gives_the_same_cast_in_each_format(run, tmp_path):
    wanted = [{"book": "ferry"} | one.to_dict() for one in fastcoref.resolve(FERRY).characters]
    assert list(map(json.loads, run("characters", "river.txt", "ferry.txt", "--to", "jsonl").splitlines())) == wanted
    run("characters", "river.txt", "ferry.txt", "-o", "cast.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "cast.csv").read_text("utf-8-sig"))))
    assert [(row["name"], int(row["mentions"])) for row in rows] == [(row["name"], row["mentions"]) for row in wanted]
    assert [line.split("  ")[0] for line in run("characters", "ferry.txt").splitlines()[2:]] == [
        r["name"] for r in rows
    ]
    assert run("characters", "river.txt", "--to", "csv").split() == [",".join(wanted[0])]


def test_cells_stay_text(run):
    record = json.dumps({"id": "=1+1\x1b[2J", "text": FERRY})
    assert run("characters", "-", "--to", "csv", input=record).splitlines()[1].startswith("'=1+1")
    assert "\x1b" not in run("characters", "-", input=record)


def test_details_carry_quotations_through_a_batch(run, tmp_path):
    run("batch", "ferry.txt", "-o", "out", "--details", "--workers", "1")
    (record,) = (json.loads(path.read_text()) for path in (tmp_path / "out").glob("*.jsonl"))
    first = record["quotations"][0]
    assert (FERRY[first["start"] : first["end"]], first["speaker"]) == ('"You are late, Miss Marlow,"', THORNE)
    assert record["characters"][first["speaker_index"]]["name"] == THORNE
