"""``fastcoref characters``."""

import sys
from pathlib import Path
from typing import Any

import click

from fastcoref import io
from fastcoref.cli.writing import check_output, write
from fastcoref.io.inputs import expand
from fastcoref.models.base import Options
from fastcoref.output.cast_table import CAST_FORMATS, cast_table
from fastcoref.output.safe import printable
from fastcoref.resolver import load

_FORMAT_OF_SUFFIX = {".csv": "csv", ".jsonl": "jsonl"}


@click.command("characters")
@click.argument("inputs", nargs=-1, required=True, metavar="BOOK...")
@click.option("--to", "output_format", type=click.Choice(CAST_FORMATS), help="Default: text, or as OUT is named.")
@click.option(
    "-o", "--output", default="-", metavar="OUT", help="Write this file, whole or not at all. Default: stdout."
)
@click.option("--model", default="default", metavar="NAME|PATH", help="A shipped model, or a file from `train`.")
@click.option("--device", default=Options.device, metavar="NAME", help="For accurate: cpu (the default) or cuda.")
@click.option("--from", "input_format", type=click.Choice(io.INPUT_FORMATS), help="The input's format.")
@click.option("--text-field", default="text", metavar="KEY", help="The key of the text in a record. Default: text.")
def command(
    inputs: tuple[str, ...],
    output_format: str | None,
    output: str,
    model: str,
    input_format: str | None,
    text_field: str,
    **options: Any,
) -> None:
    """List the people in books, with their names, pronouns, and numbers of mentions and quotations.

    A BOOK is a file, a folder, a glob, or - for standard input.
    """
    output_format = output_format or _FORMAT_OF_SUFFIX.get(Path(output).suffix.lower(), "text")
    paths = expand(list(inputs))
    check_output(output, paths, output_format)
    results = load(model, **options).pipe(io.read(paths, input_format, text_field))
    pieces = cast_table(results, output_format)
    write(map(printable, pieces) if output == "-" and sys.stdout.isatty() else pieces, output)
