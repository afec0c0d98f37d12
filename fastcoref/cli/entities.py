"""``fastcoref entities``."""

import sys
from pathlib import Path
from typing import Any

import click

from fastcoref.cli import tell
from fastcoref.cli.options import model_options, worker_options
from fastcoref.cli.reading import encoding_option, format_option, text_field_option
from fastcoref.cli.writing import check_unread, write
from fastcoref.core.errors import UsageError
from fastcoref.linking import export
from fastcoref.linking.corpus import link_entities
from fastcoref.linking.database import is_database
from fastcoref.output.safe import printable
from fastcoref.resolver import load

_SHOWN_FAILURES = 10


@click.command("entities")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "-o", "--output", default="-", metavar="OUT", help="A .db, .html, .csv, .tsv or .jsonl. Default: TSV on stdout."
)
@click.option(
    "--table", type=click.Choice(export.TABLES), help="Whose rows to write. Default: entities, or as OUT is named."
)
@click.option("--prune", is_flag=True, help="Take the documents that are not in the input out of the .db.")
@worker_options
@model_options
@format_option
@text_field_option
@encoding_option
def command(inputs: tuple[str, ...], output: str, table: str | None, model: str, **options: Any) -> None:
    """Join the named entities of many documents into one table.

    An INPUT is a file, a folder, a glob, a URL, a folder from `batch`, or -. An OUT.db that is there already is brought
    up to date, and its ids stay. To export one, give it as the only INPUT.
    """
    is_export, is_kept = any(map(is_database, inputs)), Path(output).suffix.lower() in export.DATABASES
    if is_export and len(inputs) > 1:
        raise UsageError("a table is exported by itself; to add documents to it, name it after -o")
    if is_export and is_database(output):
        raise UsageError(f"{output} is there already, and two tables cannot be joined; give it the documents instead")
    if output != "-":
        export.check(output, table)
    check_unread(output, inputs, model=model, aliases=options["aliases"])
    resolver = load(model, **{name: options.pop(name) for name in ("scheme", "device", "aliases")})
    kept = output if is_kept and not is_export else None
    with link_entities(inputs[0] if is_export else inputs, kept, resolver, progress=True, **options) as entities:
        if output == "-":
            rows = export.rows(entities._connection, table or export.TABLES[0], ".tsv")
            write(map(printable, rows) if sys.stdout.isatty() else rows, output)
        elif kept is None:
            entities.save(output, table)
        for failure in entities.failures[:_SHOWN_FAILURES]:
            tell(f"failed: {failure}")
        tell(entities._summary() + f"; {len(entities.failures):,} failed" * bool(entities.failures))
    if entities.failures:
        sys.exit(1)
