"""``fastcoref batch``."""

import logging
import sys
from typing import Any

import click

from fastcoref.batch.driver import run_batch
from fastcoref.cli import tell
from fastcoref.cli.options import resolving_options, take_style, worker_options
from fastcoref.resolver import load

_BATCH_OPTIONS = ("input_format", "output_format", "text_field", "encoding")


@click.command("batch")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder for the results and the run's records.")
@worker_options
@click.option("--restart", is_flag=True, help="Start afresh, and replace the results in DIR at the end.")
@click.option("--prune", is_flag=True, help="Delete the results of files that are no longer in the input.")
@resolving_options
def command(
    inputs: tuple[str, ...],
    output: str,
    workers: int | None,
    scheduler: str | None,
    timeout: float | None,
    restart: bool,
    prune: bool,
    model: str,
    **options: Any,
) -> None:
    """Resolve a large corpus on many cores or machines.

    An INPUT is a file, a folder, a glob, a URL or -. Results appear in DIR shard by shard. If the run is stopped in any
    way, the same command carries on; if the input has changed, it resolves what is new or edited. Documents that fail
    are listed in DIR/_run/failures.jsonl, and the exit status is then 1.
    """
    style = {name: options.pop(name) for name in _BATCH_OPTIONS} | take_style(options)
    resolver = load(model, **options)
    if scheduler:  # Dask logs each broken connection at length, and the run's own error says what matters
        logging.disable(logging.ERROR)
    try:
        summary = run_batch(
            inputs,
            output,
            resolver,
            workers=workers,
            scheduler=scheduler,
            timeout=timeout,
            restart=restart,
            prune=prune,
            progress=True,
            **style,
        )
    except KeyboardInterrupt:
        tell(f"the finished shards are kept, and the same command{' without --restart' * restart} carries on")
        raise
    tell(str(summary))
    if summary.failed:
        sys.exit(1)
