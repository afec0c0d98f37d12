"""``fastcoref characters``."""

import sys
from pathlib import Path
from typing import Any

import click

from fastcoref import io
from fastcoref.cli.reading import encoding_option, format_option, text_field_option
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
@click.option("--device", default=Options.device, metavar="NAME", help="For a transformer: cpu or cuda.")
@click.option("--aliases", metavar="FILE", help="Names that are known to be one person's, as for resolve.")
@format_option
@text_field_option
@encoding_option
def command(
    inputs: tuple[str, ...],
    output_format: str | None,
    output: str,
    model: str,
    input_format: str | None,
    text_field: str,
    encoding: str | None,
    **options: Any,
) -> None:
    """List the people in books, with their names, pronouns, and numbers of mentions and quotations.

    A BOOK is a file, a folder, a glob, or - for standard input.
    """
    output_format = output_format or _FORMAT_OF_SUFFIX.get(Path(output).suffix.lower(), "text")
    paths = expand(list(inputs))
    check_output(output, paths, output_format, model=model, aliases=options["aliases"])
    results = load(model, **options).pipe(io.read(paths, input_format, text_field, encoding))
    pieces = cast_table(results, output_format)
    write(map(printable, pieces) if output == "-" and sys.stdout.isatty() else pieces, output)
