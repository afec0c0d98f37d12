"""``fastcoref resolve``."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

from fastcoref import io
from fastcoref.cli import tell
from fastcoref.cli.options import resolving_options, take_style
from fastcoref.cli.writing import check_output, write
from fastcoref.core.errors import InputError, UsageError
from fastcoref.io.formats.spreadsheet_writer import table
from fastcoref.io.inputs import expand
from fastcoref.output import html
from fastcoref.output.key import fingerprint
from fastcoref.output.marks import Sheet
from fastcoref.output.records import SUFFIXES, as_record, default_format, format_of_suffix, render
from fastcoref.output.safe import one_line, printable
from fastcoref.output.style import OutputStyle
from fastcoref.output.terminal import wants_colour
from fastcoref.resolver import load
from fastcoref.result import Result


@click.command("resolve")
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "-o", "--output", default="-", metavar="OUT", help="Write this file, whole or not at all. Default: stdout."
)
@resolving_options
@click.option("--key", metavar="PATH", help="With --to html: mark missed and wrong links against this annotation.")
def command(
    inputs: tuple[str, ...],
    output: str,
    model: str,
    input_format: str | None,
    output_format: str | None,
    text_field: str,
    encoding: str | None,
    key: str | None,
    **options: Any,
) -> None:
    """Find the clusters in texts or annotated files.

    An INPUT is a file, a folder, a glob, or - for standard input. Annotated input is written back in its own format.
    Text gives readable clusters on a terminal, and JSON Lines otherwise.
    """
    named_format = format_of_suffix(Path(output).suffix.lower())
    output_format = output_format or named_format
    table_format = _table_format(output_format, named_format)
    if key is not None and output_format != "html":
        raise UsageError("--key marks links in the web page: add --to html")
    style = OutputStyle(**take_style(options))
    style.check_for(output_format)
    paths = _input_paths(inputs)
    check_output(output, paths, table_format, model=model, aliases=options["aliases"], key=key)
    resolver = load(model, **options)
    on_terminal = output == "-" and sys.stdout.isatty()
    documents = io.read(paths, input_format, text_field, encoding, in_place=output_format == "resolved")
    results = map(_with_notes_told, resolver.pipe(documents))
    if table_format:
        first = next(results)
        results = map(as_record, chain([first], results))

    if output_format == "html":
        pieces = html.page(_sheets(results, key, encoding))
    else:
        colour = output == "-" and wants_colour(sys.stdout)
        pieces = _rendered(results, output_format, on_terminal and not table_format, colour, style)
    if table_format:
        pieces = table(pieces, io.separator_for(table_format, first.document.source) or ",")
        pieces = map(printable, pieces) if on_terminal else pieces
    write(pieces, output)


def _table_format(asked: str | None, named: str | None) -> str | None:
    """A file that is named as a table takes any output that is made of records, such as resolved text."""
    if asked and io.separator_for(asked, None):
        return asked
    return named if asked and named and io.separator_for(named, None) and SUFFIXES[asked] == ".jsonl" else None


def _input_paths(inputs: tuple[str, ...]) -> list[str]:
    at_keyboard = sys.stdin.isatty()
    if not inputs and at_keyboard:
        raise UsageError("name a file, as in `fastcoref resolve story.txt`, or pipe text in")
    paths = expand(list(inputs or ["-"]))
    if "-" in paths and at_keyboard:
        tell(f"reading what you type; end it with {'Ctrl-Z and Enter' if os.name == 'nt' else 'Ctrl-D'}")
    return paths


def _with_notes_told(result: Result) -> Result:
    for note in result.notes:
        tell(f"note: {result.document.name}: {note}")
    return result


def _rendered(
    results: Iterator[Result], format: str | None, on_terminal: bool, colour: bool, style: OutputStyle
) -> Iterator[str]:
    first = next(results, None)
    if first is None:
        return
    # The first document settles the format, since a file in two formats could not be read again.
    if format is None:
        is_readable = on_terminal and first.document.came_as_text and not style.details
        format = "text" if is_readable else default_format(first.document.source, style)
    for result in chain([first], results):
        rendering = render(result, format, style, colour=colour)
        if format == "text":
            yield "\n" * (result is not first) + f"# {one_line(result.document.name)}\n{rendering}"
        else:
            yield printable(rendering) if on_terminal else rendering


def _sheets(results: Iterable[Result], key: str | None, encoding: str | None) -> Iterator[Sheet]:
    """Documents meet their keys by their text, since names differ from one format to another."""
    keys = (
        {fingerprint(document): document for document in io.read(key, encoding=encoding)} if key is not None else None
    )
    for result in results:
        if keys is None:
            yield result._sheet()
        elif match := keys.get(fingerprint(result.document)):
            yield result._sheet(match)
        else:
            raise InputError.at(key, None, f"no document has the text of {result.document.name!r}; give its own key")
