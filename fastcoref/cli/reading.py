"""The options that say how input is read."""

import click

from fastcoref.io import INPUT_FORMATS

format_option = click.option(
    "--from",
    "input_format",
    type=click.Choice(INPUT_FORMATS),
    help="The input's format. Default: told from its name and content.",
)
text_field_option = click.option(
    "--text-field", default="text", metavar="KEY", help="The key or column of the text in a record. Default: text."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of files with no byte order mark. Default: UTF-8, or a guess with a warning."
)
