"""``fastcoref serve``."""

from typing import Any

import click

from fastcoref.cli import tell
from fastcoref.cli.options import model_options
from fastcoref.resolver import load


@click.command("serve")
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1. Any but loopback needs a token."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="Default: 8000. 0 takes a free one."
)
@click.option(
    "--token", envvar="FASTCOREF_TOKEN", metavar="SECRET", help="What callers must send. Default: $FASTCOREF_TOKEN."
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="A further host name that callers use.")
@click.option(
    "--max-bytes", type=click.IntRange(1), default=2_000_000, metavar="N", help="Of a request. Default: 2000000."
)
@click.option("--max-queue", type=click.IntRange(1), default=256, metavar="N", help="Requests in hand. Default: 256.")
@model_options
def command(
    host: str,
    port: int,
    token: str | None,
    allow_host: tuple[str, ...],
    max_bytes: int,
    max_queue: int,
    model: str,
    **options: Any,
) -> None:
    """Resolve texts and conversations over HTTP.

    POST /resolve takes JSON, /openapi.json describes it, and / is a page to try it on.
    """
    from fastcoref.service.access import check_exposure  # `--help` must work without the extra
    from fastcoref.service.app import Settings
    from fastcoref.service.server import serve

    check_exposure(host, token)
    serve(load(model, **options), host, port, Settings((host, *allow_host), token, max_bytes, max_queue), tell)
