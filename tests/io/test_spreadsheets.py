"""CSV and TSV, in and out. The standard library's csv module stands in for the spreadsheet."""

import csv
import io as streams
import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref import io
from fastcoref.cli import cli
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.io.aliases import as_aliases
from fastcoref.io.formats.spreadsheet_writer import table, untable
from tests.io import samples
from tests.io.samples import saved

ROWS = [
    ["id", "text", "note"],
    ["007", 'Zoë said "no"; she left, alone.', "1,50"],
    ["2", "Two\nlines,\r\n\n# and\tmore", ""],
    ["3", '"Quoted" at the start', "-5"],
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def sheet(rows=ROWS, **dialect):
    stream = streams.StringIO(newline="")
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def cells(content, separator=","):
    return list(csv.reader(streams.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


def records(path, **options):
    return [document.source.fields for document in io.read(path, **options)]


def run(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout_bytes


SAVED_AS = {
    "plain": sheet(),
    "byte order mark": sheet().encode("utf-8-sig"),
    "semicolons": sheet(delimiter=";"),
    "Excel's Unicode text": sheet(delimiter="\t").encode("utf-16"),
    "Excel's hint": "sep=;\r\n" + sheet(delimiter=";"),
    "all quoted": sheet(quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "empty rows": sheet([["", "", ""], *ROWS[:2], [], ["", "", ""], *ROWS[2:], ["", "", ""]]),
    "an empty last column": sheet([[*row, ""] for row in ROWS]),
    "joined files": sheet(ROWS[:2]) + "\ufeff" + sheet([ROWS[0], *ROWS[2:]]),
    "no last line end": sheet().rstrip(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.csv", "a.TSV"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_spreadsheets_save_it(tmp_path, form, name):
    assert records(saved(tmp_path, SAVED_AS[form], name)) == RECORDS


@pytest.mark.parametrize("title", [["Survey, May 2024", "", ""], ["Text"], ["Text", "", ""]])
def test_a_title_above_the_header(tmp_path, title):
    with pytest.warns(FastcorefWarning, match=":3: this is the header"):
        assert records(saved(tmp_path, sheet([title, [], *ROWS]), "a.csv")) == RECORDS


def test_columns_keep_their_spelling(tmp_path):
    (document,) = io.read(saved(tmp_path, "ID; Text ;x;x\n7;Ann left.;1;2\n", "a.csv"))
    assert (document.name, document.text) == ("7", "Ann left.")
    assert document.source.fields == {"ID": "7", "Text": "Ann left.", "x": "1", "x_4": "2"}


def test_one_column_and_tabs_without_quoting(tmp_path):
    texts = ["Ann, who left; alone.", '"No," she said.', '"Open', 'shut"']
    assert [d.text for d in io.read(saved(tmp_path, "text\n" + "\n".join(texts[:2]), "a.csv"))] == texts[:2]
    rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [d.text for d in io.read(saved(tmp_path, "id\ttext\n" + rows, "a.tsv"))] == texts


def test_a_table_without_a_suffix(tmp_path):
    assert records(saved(tmp_path, sheet())) == RECORDS
    assert records(saved(tmp_path, "body\nAnn left.\n"), format="csv", text_field="body") == [{"body": "Ann left."}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,body\n1,Ann left.\n", ":1: no header names a column 'text'; this row has 'id', 'body'.*--text-field"),
        ("id,text\n1,A.\n2,Ann, who left.\n", ":3: the row has 3 cells and the header 2"),
        ('id,text\n1,"A\nB."\n2,"Ann left.\n3,Bo.\n', ":4: the row's quotation marks do not match"),
        ("text,text\na,b\n", ":1: the header must name the column 'text' once"),
    ],
)
def test_a_bad_table_is_refused_at_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        records(saved(tmp_path, content, "a.csv"))


@pytest.mark.parametrize(("name", "separator"), [("b.csv", ";"), ("b.tsv", "\t")])
def test_resolving_adds_columns_and_keeps_the_others(tmp_path, name, separator):
    source = saved(tmp_path, sheet(delimiter=";"), "a.csv")
    run("resolve", source, "-o", tmp_path / name)
    written = cells((tmp_path / name).read_bytes(), separator)
    assert [row[:3] for row in written] == ROWS
    expected = [json.loads(line)["clusters"] for line in run("resolve", source).splitlines()]
    assert [json.loads(row[3]) for row in written[1:]] == expected and any(expected)
    assert fastcoref.score(tmp_path / name, tmp_path / name)["muc"]["f1"] == 1


def test_resolved_text_in_a_table(tmp_path):
    run("resolve", saved(tmp_path, "Peter left. He ran.", "a.txt"), "--to", "resolved", "-o", tmp_path / "b.csv")
    row = dict(zip(*cells((tmp_path / "b.csv").read_bytes()), strict=True))
    assert (row["id"], row["resolved_text"]) == ("a", "Peter left. Peter ran.")


def test_records_with_different_keys_share_a_header(tmp_path):
    source = saved(tmp_path, '{"text": "A.", "n": null}\n{"text": "B.", "tags": ["é"]}\n' + samples.TOKENS)
    header, *rows = cells(run("convert", source, "--to", "csv"))
    assert header == ["text", "n", "tags", "id", "clusters"]
    assert rows[:2] == [["A.", "", "", "", ""], ["B.", "", '["é"]', "", ""]]
    assert [rows[2][0][start:end] for start, end in json.loads(rows[2][4])[0]] == ["Zoë Aliyev", "her", "She"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "- Ann left."])
def test_a_cell_that_would_be_a_formula_stays_text(tmp_path, text):
    written = run("convert", saved(tmp_path, samples.json_line(text=text, **{"=key": -1.5})), "--to", "csv")
    assert cells(written) == [["text", "'=key"], [f"'{text}", "-1.5"]]
    assert records(saved(tmp_path, written, "a.csv")) == [{"text": text, "=key": "-1.5"}]


@given(
    st.lists(st.lists(st.text("ab é,;|\t\"'=-\r\n\\", max_size=8), min_size=2, max_size=2), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_what_is_written_reads_back(rows, separator):
    given = [{"id": str(n), "text": text, "note": note} for n, (text, note) in enumerate(rows)]
    lines = "".join(json.dumps(record) + "\n" for record in given)
    header, body = table([lines], separator)
    assert untable(header, body, separator) == lines
    content = streams.StringIO(header + body, newline="")
    assert [document.source.fields for document in samples.read_lines(content, "csv")] == given


@pytest.mark.parametrize("header", ["id,type,body\n", ",type,body\n", "id,type,body\n\n", "id,type,body\n1,photo,A.\n"])
@pytest.mark.parametrize("row", ["2,text,Ann left.\n", '2,note,"Ann\ntext\nleft."\n'])
def test_a_row_that_holds_the_word_text_is_no_header(tmp_path, header, row):
    with pytest.raises(InputError, match=r":1: no header names a column 'text'; this row has .*'type', 'body'"):
        records(saved(tmp_path, header + row + "3,text,Bo left.\n", "a.csv"))


@pytest.mark.parametrize("text", ["Ann left.\nShe\tran.", "Totals:\n2\t3\nand\tmore"])
def test_a_quoted_cell_with_a_line_break_and_a_tab_is_one_document(tmp_path, text):
    path = saved(tmp_path, sheet([["id", "text"], ["1", text], ["2", "Bo."]], delimiter="\t"), "a.tsv")
    assert [document.text for document in io.read(path)] == [text, "Bo."]


def test_rows_that_may_as_well_be_one_cell_are_refused(tmp_path):
    with pytest.raises(InputError, match=":2: this may be one row"):
        records(saved(tmp_path, 'id\ttext\n1\t"Go away.\n2\tNow."\n', "a.tsv"))


@pytest.mark.parametrize("header", ['"City, state",text,n', "city,text, n"])
def test_a_blank_in_the_header_strips_no_cell(tmp_path, header):
    assert next(io.read(saved(tmp_path, f"{header}\nYork,  Ann left.,1\n", "a.csv"))).text == "  Ann left."


NAMES = [["Elizabeth Bennet", "Lizzy", "Eliza"], ["Acme, Inc.", 'The "A" Team', ""], ["Zoë", "", ""]]


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("name", ["names.csv", "names.tsv", "names"])
@pytest.mark.parametrize(
    "content",
    [
        *(sheet(NAMES, delimiter=sign, quoting=quoting) for sign in ";\t|" for quoting in (0, csv.QUOTE_ALL)),
        sheet(NAMES, delimiter="\t").encode("utf-16"),
        sheet([["Name", "Alias 1", "Alias 2"], [], *NAMES], delimiter=";").encode("cp1252"),
        "sep=;\n" + sheet(NAMES, delimiter=";"),
        'Elizabeth Bennet\tLizzy\tEliza\nAcme, Inc.\tThe "A" Team\nZoë\n',
        sheet(NAMES),
    ],
)
def test_a_file_of_aliases_as_spreadsheets_save_it(tmp_path, content, name):
    expected = as_aliases({row[0]: list(filter(None, row[1:])) for row in NAMES})
    assert as_aliases(saved(tmp_path, content, name)).digest == expected.digest


def test_a_line_of_quotes_and_commas_is_soon_told_from_a_header(tmp_path):
    text = '",' * 3200 + " x\nAnna left.\n"
    assert next(io.read(saved(tmp_path, text))).text == text
