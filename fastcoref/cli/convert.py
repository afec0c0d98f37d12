"""``fastcoref convert``."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain

import click

from fastcoref import io
from fastcoref.cli.reading import encoding_option, format_option, text_field_option
from fastcoref.cli.writing import check_output, write
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning
from fastcoref.io.formats import characters, records
from fastcoref.io.formats.spreadsheet_writer import table
from fastcoref.io.inputs import expand
from fastcoref.output.safe import printable


@click.command("convert")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--to", "output_format", required=True, type=click.Choice(io.OUTPUT_FORMATS), help="The output's format.")
@format_option
@click.option(
    "-o", "--output", default="-", metavar="OUT", help="Write this file, whole or not at all. Default: stdout."
)
@text_field_option
@encoding_option
def command(
    inputs: tuple[str, ...],
    output_format: str,
    input_format: str | None,
    output: str,
    text_field: str,
    encoding: str | None,
) -> None:
    """Write documents, with the coreference that they have, in another format.

    An INPUT is a file, a folder, a glob, or - for standard input. Mentions that the new format cannot show are
    reported.
    """
    paths = expand(list(inputs))
    check_output(output, paths, output_format)
    documents = io.read(paths, input_format, text_field, encoding)
    first = next(documents)
    pieces = _converted(chain([first], documents), output_format)
    if separator := io.separator_for(output_format, first.source):
        pieces = table(pieces, separator)
    if output == "-" and sys.stdout.isatty():
        pieces = map(printable, pieces)
    write(pieces, output)


def _converted(documents: Iterable[Document], format: str) -> Iterator[str]:
    row, stripped = io.FORMATS[format], 0
    for document in documents:
        if not row.holds_coreference:
            gold, fields = document.gold, document.source.fields if document.source else {}
            stripped += bool(len(gold.labels) or gold.irregular if gold else fields.get("clusters"))
        if document.is_raw and not row.holds_raw_text:
            clusters = records.character_clusters(document)
            document = characters.tokenise(document, clusters[0] if clusters else ())
            document = characters.with_mentions(document, *clusters) if clusters else document
        yield io.render(document, document.gold, format)
    if stripped:
        problem = f"{format} cannot show mentions, so those in {stripped:,} of the documents are left out"
        warnings.warn(problem, FastcorefWarning, stacklevel=2)
