"""``fastcoref convert``."""

import sys
from collections.abc import Iterable, Iterator

import click

from fastcoref import io
from fastcoref.cli.writing import check_output, write
from fastcoref.core.document import Document
from fastcoref.io.formats import characters, records
from fastcoref.io.inputs import expand
from fastcoref.output.safe import printable


@click.command("convert")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("--to", "output_format", required=True, type=click.Choice(io.OUTPUT_FORMATS), help="The output's format.")
@click.option(
    "--from",
    "input_format",
    type=click.Choice(io.INPUT_FORMATS),
    help="The input's format. Default: told from the content.",
)
@click.option(
    "-o", "--output", default="-", metavar="OUT", help="Write this file, whole or not at all. Default: stdout."
)
@click.option("--text-field", default="text", metavar="KEY", help="The key of the text in a record. Default: text.")
def command(
    inputs: tuple[str, ...], output_format: str, input_format: str | None, output: str, text_field: str
) -> None:
    """Write documents, with the coreference that they have, in another format.

    An INPUT is a file, a folder, a glob, or - for standard input. Mentions that the new format cannot show are
    reported.
    """
    paths = expand(list(inputs))
    check_output(output, paths)
    pieces = _converted(io.read(paths, input_format, text_field), output_format)
    if output == "-" and sys.stdout.isatty():
        pieces = map(printable, pieces)
    write(pieces, output)


def _converted(documents: Iterable[Document], format: str) -> Iterator[str]:
    for document in documents:
        if document.is_raw and not io.FORMATS[format].holds_raw_text:
            clusters = records.character_clusters(document)
            document = characters.tokenise(document, clusters[0] if clusters else ())
            document = characters.with_mentions(document, *clusters) if clusters else document
        yield io.render(document, document.gold, format)
