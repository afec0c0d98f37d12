"""The manual's examples run, and its links lead somewhere.

The code blocks of a page run in order, in one namespace and one empty folder that holds a copy of examples/.

- ``pycon`` is a doctest, and so is ``python`` that starts with ``>>>``.
- ``python`` runs. A ``text`` block straight after it is what it must print.
- ``console`` runs each line that starts with "$ ". The lines under a command are what it must print on stdout.
- ``sh`` and ``bash`` are for commands that cannot run here, because they install something, take long or need the
  reader's own files. Those of them that call fastcoref must still parse, with every option known.
- A line ``<!-- not run: REASON -->`` just above any block does the same for it; its Python must still compile.

In expected output, "..." stands for anything and spacing does not count.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
import types
from importlib.util import find_spec
from pathlib import Path

import click
import pytest

import fastcoref
from fastcoref.cli import COMMANDS, cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?P<excused><!-- not run: [^\n]+ -->\s+)?```(?P<language>\w*)\n(?P<code>.*?)^```$"
    r"(?:(?<=```)\s+```text\n(?P<output>.*?)^```$)?",
    re.MULTILINE | re.DOTALL,
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
OPTIONAL_PACKAGES = ("spacy", "dask", "pandas", "langchain_core", "llama_index")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def assert_output(example, expected, printed):
    assert doctest.OutputChecker().check_output(expected.strip(), printed.strip(), FLAGS), f"{example}\n{printed}"


def run_doctest(code, namespace):
    test = doctest.DocTestParser().get_doctest(code, {}, "example", None, 0)
    test.globs, report = namespace, []
    failed, _ = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(test, out=report.append, clear_globs=False)
    assert not failed, "".join(report)


def run_console(code):
    if shutil.which("sh") is None:
        pytest.skip("the examples are for a POSIX shell")
    prelude = f'set -e; fastcoref() {{ {shlex.quote(sys.executable)} -m fastcoref "$@"; }}\n'
    environment = {**os.environ, "PYTHONPATH": str(Path(fastcoref.__file__).parent.parent), "NO_COLOR": "1"}
    for entry in re.split(r"^\$ ", code.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        done = subprocess.run(
            ["sh", "-c", prelude + command], input="", capture_output=True, encoding="utf-8", env=environment
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        if expected.strip():
            assert_output(command, expected, done.stdout)


def parse_commands(code):
    for call in re.findall(r"(?:^|[$|&] +|/)fastcoref +([^|>#&\n]+)", code.replace("\\\n", " "), re.MULTILINE):
        name, *arguments = shlex.split(call)
        if not name.startswith("-"):
            assert name in COMMANDS, call
            cli.get_command(None, name).make_context(name, arguments)


def run_block(block, namespace, capsys):
    language, code = block["language"], block["code"]
    lacks_package = any(re.search(rf"(import|from) {name}", code) and not find_spec(name) for name in OPTIONAL_PACKAGES)
    runs = not block["excused"] and not lacks_package
    if language == "pycon" or (language == "python" and code.startswith(">>>")):
        if runs:
            run_doctest(code, namespace)
    elif language == "python":
        compiled = compile(code, "example", "exec")
        if runs:
            capsys.readouterr()
            exec(compiled, namespace)
            assert_output(code, block["output"] or "...", capsys.readouterr().out)
    elif language == "console" and runs:
        run_console(code)
    elif language in ("console", "sh", "bash"):
        parse_commands(code)


@each_page
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("example")
    monkeypatch.setitem(sys.modules, "example", module)  # so that an example's functions can be pickled
    for block in BLOCK.finditer(read(page)):
        run_block(block, vars(module), capsys)


@pytest.mark.parametrize(
    "markdown",
    [
        "```pycon\n>>> 1 + 1\n3\n```",
        "```python\nprint(2)\n```\n\n```text\n3\n```",
        "```console\n$ echo 2\n3\n```",
        "```console\n$ false\n```",
        "```sh\nfastcoref resolve a.txt --no-such-option\n```",
        "<!-- not run: a test -->\n```python\nprint(\n```",
    ],
)
def test_a_wrong_example_is_caught(markdown, capsys):
    with pytest.raises((AssertionError, click.UsageError, SyntaxError)):
        run_block(BLOCK.match(markdown), {}, capsys)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", read(page))):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
