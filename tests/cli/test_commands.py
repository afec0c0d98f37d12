import json
import os
import select
import shlex
import subprocess
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import COMMANDS, cli
from tests.paths import ROOT
from tests.support import FakeModel, register_fake_model

COMMAND = [sys.executable, "-m", "fastcoref"]
STORY = ROOT / "examples" / "story.txt"
TEXT = "Ann said she met Bob."
CONLL = (
    "#begin document (d); part 000\n"
    + "".join(
        f"d\t0\t{index}\t{word}\t-\t-\t-\t-\t-\t-\t*\t{cell}\n"
        for index, (word, cell) in enumerate([("Ann", "(0)"), ("met", "-"), ("Bob", "(1)"), ("her", "(0)")])
    )
    + "\n#end document\n"
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal or POSIX pipes")


@pytest.fixture
def resolve(tmp_path, monkeypatch):
    """Run `fastcoref resolve` with the fake model, in a folder with a few inputs."""
    register_fake_model(monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    fastcoref.Resolver(FakeModel()).save("fake.model")
    Path("a.txt").write_text(TEXT)
    Path("a.conll").write_text(CONLL)
    Path("a.jsonl").write_text(json.dumps({"id": 7, "body": TEXT, "year": 1999}))
    return lambda line, **kwargs: CliRunner().invoke(
        cli, ["resolve", "--model", "fake.model", *line.split()], catch_exceptions=False, **kwargs
    )


def test_text_in_a_pipe_gives_json_lines(resolve):
    for done in (resolve("a.txt"), resolve("-", input=TEXT), resolve("", input=TEXT)):
        record = json.loads(done.stdout)
        assert (record["text"], record["clusters"], done.stderr) == (TEXT, [[[0, 3], [9, 12]]], "")


def test_options_reach_the_model_and_the_writer(resolve):
    assert json.loads(resolve("a.txt --singletons").stdout)["clusters"] == [[[0, 3], [9, 12]], [[17, 20]]]
    assert json.loads(resolve("a.txt --link-bias -1").stdout)["clusters"] == []


def test_bare_strings_of_json_are_not_taken_for_one_text(resolve):
    name, rows = "b.jsonl", '"Ann left."\n"Bob too."\n'
    Path(name).write_text(rows)
    assert "a text in each row" in resolve(name).stderr
    assert json.loads(resolve(f"{name} --from text").stdout)["text"] == rows
    assert "a text in each row" in fastcoref.run_batch(name, "out", workers=1).failures_path.read_text()


def test_texts_that_share_a_name_get_their_paths_as_ids(resolve):
    Path("more").mkdir()
    for name in ("more/a.txt", "more/b.txt"):
        Path(name).write_text(TEXT)
    assert [json.loads(line)["id"] for line in resolve("a.txt more").stdout.splitlines()] == [
        "a.txt",
        "more/a.txt",
        "b",
    ]


def test_records_keep_their_fields(resolve):
    record = {"id": 7, "body": TEXT, "year": 1999, "clusters": [[[0, 3], [9, 12]]]}
    assert json.loads(resolve("a.jsonl --text-field body").stdout) == record
    resolved = json.loads(resolve("a.jsonl --text-field body --to resolved").stdout)
    assert resolved == {**record, "resolved_text": "Ann said Ann met Bob."}


def test_a_text_record_can_bring_its_mentions(resolve):
    record = {"text": "the co-op said she won", "clusters": [[[4, 6]], [[15, 18]]]}
    assert json.loads(resolve("--mentions gold", input=json.dumps(record)).stdout)["clusters"] == [[[4, 6], [15, 18]]]


def test_annotated_input_comes_back_in_its_format_with_singletons(resolve):
    assert resolve("a.conll --mentions gold").stdout == CONLL.replace(
        "her\t-\t-\t-\t-\t-\t-\t*\t(0)", "her\t-\t-\t-\t-\t-\t-\t*\t(1)"
    )
    assert resolve("a.conll --no-singletons").stdout.count("(0)") == 2
    assert "(1)" not in resolve("a.conll --no-singletons").stdout


@pytest.mark.parametrize("format", ["conllu", "conll2012", "semeval"])
def test_text_can_be_written_as_annotation(resolve, format):
    assert resolve(f"a.txt --to {format} -o out").stdout == ""
    (document,) = fastcoref.read("out")
    assert (document.source.format, document.gold.labels.tolist()) == (format, [0, 0, 1])


def test_mixed_inputs_give_one_format(resolve):
    resolve("a.conll a.txt -o out")
    assert [document.source.format for document in fastcoref.read("out")] == ["conll2012"] * 2


def test_resolved_text_keeps_every_other_byte(resolve):
    done = resolve("--to resolved", input="🎉 Ann  said\r\nshe won.\r\n".encode())
    assert done.stdout_bytes == "🎉 Ann  said\r\nAnn won.\r\n".encode()
    assert resolve("a.txt --to resolved --keep-pronouns").stdout == "Ann said she [Ann] met Bob.\n"
    assert resolve("a.txt --to resolved --min-probability 0.9").stdout == TEXT + "\n"


def test_documents_share_one_page(resolve):
    resolve("a.txt a.conll -o out.html")
    page = Path("out.html").read_text(encoding="utf-8")
    assert (page.count("<!DOCTYPE html>"), page.count("<section>")) == (1, 2)


def test_a_key_is_found_by_its_text(resolve):
    assert 'class="wrong missed"' in resolve("a.conll --to html --key a.conll").stdout
    Path("key.jsonl").write_text(json.dumps({"text": TEXT, "clusters": [[[17, 20], [0, 3], [9, 12]]]}))
    assert 'class="missed" title="missed link to “she”">Bob' in resolve("a.txt --to html --key key.jsonl").stdout


def test_notes_and_warnings_go_to_stderr(resolve, monkeypatch):
    done = resolve("", input='{"id": "d\\u001b1", "text": "Ann was slow."}')
    assert (done.stderr, json.loads(done.stdout)["clusters"]) == ("fastcoref: note: d\\x1b1: time ran out\n", [])
    monkeypatch.setattr(FakeModel, "check", lambda *_: warnings.warn("mind\nthe gap", fastcoref.FastcorefWarning, 1))
    assert resolve("a.txt").stderr == "fastcoref: warning: mind the gap\n"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("missing.txt", 1, "missing.txt: no such file"),
        ("a.txt --model a.txt", 1, "not a fastcoref model"),
        ("a.txt --mentions gold", 1, "marks none"),
        ("a.jsonl", 1, "--text-field"),
        ("a.txt -o no/folder/out", 1, "cannot be written"),
        ("a.txt -o out.html --key a.conll", 1, "no document has the text"),
        ("a.txt --key a.conll", 2, "add --to html"),
        ("a.txt --keep-pronouns", 2, "add --to resolved"),
        ("a.txt --link-bias nan", 2, "finite"),
        ("a.txt --decoder ilp", 2, "no other decoder"),
        ("a.txt -o out.jsonl.gz", 2, "gzip"),
        ("a.txt -o out.parquet", 2, "does not write"),
        ("a.txt -o ./a.txt", 2, "would be lost"),
    ],
)
def test_faults_get_one_line_and_leave_no_file(resolve, line, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = resolve(line)
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert message in done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_late_fault_leaves_the_old_output(resolve):
    Path("out").write_text("old")
    assert resolve("a.txt a.jsonl -o out").exit_code == 1
    assert Path("out").read_text() == "old"


def test_help_lists_every_command():
    done = CliRunner().invoke(cli, ["--help"], catch_exceptions=False)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)


def test_info_shows_the_installation_and_detects_the_other_project(tmp_path, monkeypatch):
    done = CliRunner().invoke(cli, ["info"], catch_exceptions=False)
    assert all(part in done.stdout for part in (fastcoref.__version__, "HiGHS", "Gurobi", "vector", "Model default"))
    assert done.stderr == ""
    (tmp_path / "fastcoref-2.1.6.dist-info").mkdir()
    (tmp_path / "fastcoref-2.1.6.dist-info" / "METADATA").write_text("Name: fastcoref\nVersion: 2.1.6\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "F-coref (PyPI's fastcoref 2.1.6)" in CliRunner().invoke(cli, ["info"]).stderr


@posix_only
def test_results_stream_and_a_closed_pipe_is_no_error():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    line = json.dumps({"text": TEXT}).encode() + b"\n"
    with subprocess.Popen([*COMMAND, "resolve"], **pipes) as process:
        process.stdin.write(line)
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 30)[0], "no result came while the input stayed open"
        assert json.loads(process.stdout.readline())["text"] == TEXT
        process.stdout.close()
        process.stdin.write(line)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, "resolve", STORY], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "fastcoref: error: No space left on device\n")


@posix_only
@pytest.mark.parametrize(("redirection", "message"), [("<&-", "is empty"), ("-o a.txt < a.txt", "would be lost")])
def test_odd_redirections(redirection, message, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    line = f"{shlex.join(COMMAND)} resolve {redirection.replace('a.txt', shlex.quote(str(tmp_path / 'a.txt')))}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert done.stderr.count("\n") == 1 and message in done.stderr
    assert (tmp_path / "a.txt").read_text() == TEXT


def on_terminal(arguments, typed=b"", **variables):
    """The exit status, and all that the terminal showed."""
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    process = subprocess.Popen(
        [*COMMAND, *arguments], stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    )
    os.close(terminal)
    os.write(screen, typed)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, suppress(OSError):  # Linux reports the end as an error
        while select.select([stream], [], [], 30)[0] and (chunk := stream.read(4096)):
            shown += chunk
    try:
        return process.wait(10), shown.decode()
    finally:
        process.kill()


@posix_only
def test_a_terminal_gets_readable_clusters():
    status, shown = on_terminal(["resolve", STORY])
    assert status == 0 and "\x1b[36m[" in shown
    status, shown = on_terminal(["resolve", STORY], NO_COLOR="1")
    assert status == 0 and "]1" in shown and "\x1b" not in shown


@posix_only
def test_it_never_waits_silently_for_the_keyboard():
    status, shown = on_terminal(["resolve"])
    assert status == 2 and "name a file" in shown
    status, shown = on_terminal(["resolve", "-"], b"Ann said she won.\n\x04")
    assert status == 0 and "Ctrl-D" in shown


def test_convert_does_not_overwrite_its_input(tmp_path):
    (tmp_path / "a.txt").write_text("Ida left.")
    arguments = ["convert", tmp_path, "--to", "jsonl", "-o", tmp_path / "a.txt"]
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "a.txt").read_text()) == (2, "Ida left.")
    assert "would be lost" in done.stderr


@posix_only
@pytest.mark.parametrize(("inputs", "mode", "status"), [(".", "w", 0), (".", "a", 0), ("out.jsonl", "a", 2)])
def test_the_file_that_the_shell_sends_results_to_is_no_input(tmp_path, inputs, mode, status):
    (tmp_path / "a.txt").write_text(TEXT)
    (output := tmp_path / "out.jsonl").write_text('{"id": "old", "text": "Ann."}\n')
    with output.open(mode) as stream:
        done = subprocess.run(
            [*COMMAND, "resolve", inputs], cwd=tmp_path, stdout=stream, stderr=subprocess.PIPE, text=True, timeout=60
        )
    assert done.returncode == status and "out.jsonl" in done.stderr
    written = [json.loads(line)["id"] for line in output.read_text().splitlines()]
    assert written == ["old"] * (mode == "a") + ["a"] * (status == 0)


def test_a_web_page_holds_no_escape_codes(resolve):
    page = resolve("--to html", input="Ann \x1b[2J\x1b]0;title\x07 said \x9b31m she left.").stdout
    assert "said" in page and not set(page) & set("\x1b\x07\x9b")


def test_a_lack_of_memory_is_one_line(resolve, monkeypatch):
    def tokenise(*_):
        raise MemoryError

    monkeypatch.setattr(FakeModel, "tokenise", tokenise)
    done = resolve("a.txt")
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1) and "error: out of memory" in done.stderr
