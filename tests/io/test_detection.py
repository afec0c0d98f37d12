"""Telling a file's encoding and its format."""

import json
import warnings

import pytest

from fastcoref import io
from fastcoref.core.errors import FastcorefWarning, InputError, UsageError
from tests.io import samples
from tests.io.samples import saved

pytestmark = pytest.mark.filterwarnings("error")
FILLER = "Plain words that every encoding shares.\n" * 5000  # more than is decoded at once


def text_of(path, **options):
    (document,) = io.read(path, **options)
    return document.text


@pytest.mark.parametrize(
    "text",
    [
        "café",
        "“Zoë’s café” – 5 €",
        "“CAFÉ” and “RENÉ”, he said. „Gruß“ für dich.",  # É” and ß“ are valid UTF-8 too
        "À l'été, où ça? Déjà là: é è ê ë î ï ô ù û ç œ.",
        "£1 | ½ | ±2° | §3 | © | ®",
        pytest.param(FILLER + "naïve", id="late"),
    ],
)
def test_windows_1252_is_read_with_a_warning_unless_it_is_named(tmp_path, text):
    path = saved(tmp_path, text.encode("cp1252"))
    with pytest.warns(FastcorefWarning, match="read as Windows-1252; --encoding"):
        assert text_of(path) == text
    assert text_of(path, encoding="cp1252") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Ann.", "Zoë left. She ran.\n", "Анна ушла. Она устала.", samples.RECORD])
def test_utf_16_without_a_mark_is_read_with_a_warning(tmp_path, text, encoding):
    with pytest.warns(FastcorefWarning, match=f"read as {encoding.upper()}"):
        assert text_of(saved(tmp_path, text.encode(encoding)), format="text") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_mark_needs_no_warning_and_overrules_the_option(tmp_path, encoding):
    path = saved(tmp_path, "Zoë 😀".encode(encoding))
    assert text_of(path) == text_of(path, encoding="utf-8" if encoding == "utf-8" else "cp1251") == "Zoë 😀"


@pytest.mark.parametrize("gap", ["", FILLER], ids=["near", "far"])
@pytest.mark.parametrize("sound", ["Zoë\n", "“Zoë’s café”\n"])
def test_a_stray_byte_in_utf_8_is_reported_at_its_line(tmp_path, gap, sound):
    warnings.filterwarnings("ignore", ".*is not UTF-8")  # said of a stray byte that comes long before the rest
    stray, sound, gap = b"it\x92s\n", sound.encode(), gap.encode()
    for content, line in ((sound + gap + stray, 2 + gap.count(b"\n")), (b"\n" + stray + gap + sound, 2)):
        with pytest.raises(InputError, match=f":{line}: the line is not valid UTF-8.*--encoding"):
            text_of(saved(tmp_path, content))


@pytest.mark.parametrize("padding", ["", " "])
def test_a_stray_zero_byte_does_not_make_utf_16(tmp_path, padding):
    with pytest.raises(InputError, match=":2: holds a zero byte"):
        text_of(saved(tmp_path, f"Ann left the house.\nShe ran\0 to the shop.{padding}"))


@pytest.mark.parametrize(("encoding", "text"), [("cp1251", "Анна"), ("shift_jis", "花子"), ("mac_roman", "Zoë")])
def test_any_encoding_can_be_named(tmp_path, encoding, text):
    path = saved(tmp_path, text.encode(encoding))
    assert text_of(path, encoding=encoding) == text
    with pytest.raises(InputError, match=":1: the line is not valid utf-8"):
        text_of(path, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["klingon", "hex", "", 8])
def test_an_unknown_encoding_is_refused_at_once(tmp_path, encoding):
    with pytest.raises(UsageError, match="such as utf-8"):
        io.read(saved(tmp_path, "a"), encoding=encoding)


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "notes"])
@pytest.mark.parametrize(
    "prose",
    [
        "[1] Ann left.\n[2] She ran.\n",
        "[1]\nAnn left.\n",
        "{Draft} Ann left.\n",
        "{Draft}\nAnn left.\n",
        '["Why?" she asked.]\n',
        "1 Ann went to the shop and she bought some milk\n2 Then she went home and put it in the fridge\n",
        "1\tAnn left.\n2\tShe ran.\n3\tShe fell.\n",
        "1. Write your name here _ and then sign it below\n2. Go home\n",
        "text, she said\nand left.\n",
        "# Notes\n\nAnn left.\n",
    ],
)
def test_prose_that_looks_like_data(tmp_path, name, prose):
    assert text_of(saved(tmp_path, prose, name)) == prose


@pytest.mark.parametrize(
    "prose",
    [
        'The server answers:\n{"id": 1, "text": "Ann left."}\n',
        "# begin document review\nAnn read it and she signed.\n",
        '{"quoted": he said} and left.\n',
    ],
)
def test_the_suffix_decides_for_text(tmp_path, prose):
    assert text_of(saved(tmp_path, prose, "notes.txt")) == prose


@pytest.mark.parametrize("name", samples.ANNOTATED)
def test_annotation_in_a_file_named_txt(tmp_path, name):
    (document,) = io.read(saved(tmp_path, samples.ANNOTATED[name][1], "en.train.txt"))
    assert samples.entities(document.gold) == samples.ENTITIES


@pytest.mark.parametrize("name", ["dump.jsonl", "dump"])
@pytest.mark.parametrize("count", [1, 3, 200])
@pytest.mark.parametrize("log", ["INFO starting the export\n", "[2024-05-01 10:00] 3 workers {ready}\n"])
def test_a_log_above_the_records_is_passed_over_with_a_warning(tmp_path, name, count, log):
    with pytest.warns(FastcorefWarning, match=f":{count + 1}: the records start here"):
        documents = list(io.read(saved(tmp_path, count * log + 2 * samples.RECORD, name)))
    assert [(d.text, d.source.line) for d in documents] == [(samples.TEXT, count + 1), (samples.TEXT, count + 2)]


@pytest.mark.parametrize("content", ["Ann left.\n", json.dumps({"text": "Ann"})[:-2] + "\n" + samples.RECORD])
def test_what_is_named_jsonl_is_never_prose(tmp_path, content):
    with pytest.raises(InputError, match=":1: not valid JSON"):
        list(io.read(saved(tmp_path, content, "dump.jsonl")))


@pytest.mark.parametrize("name", ["notes", "notes.txt", "notes.md"])
@pytest.mark.parametrize(
    "prose",
    [
        "Ann wrote the parser\nRECORD",
        "Ann wrote the parser.\n\nShe tried this:\nRECORD\nIt worked.\n",
        "Ann wrote the parser.\n\nShe tried these:\nRECORDRECORD",
        'RECORD\n"It worked," she said.\n',
    ],
)
def test_prose_that_quotes_a_record(tmp_path, name, prose):
    prose = prose.replace("RECORD", samples.RECORD)
    assert text_of(saved(tmp_path, prose, name)) == prose
