"""Listening, and stopping cleanly."""

import signal
import socket
from collections.abc import Callable

import uvicorn

from fastcoref.core.errors import FastcorefError
from fastcoref.resolver import Resolver
from fastcoref.service.app import Settings, make_app

_GRACE_SECONDS = 60  # for the requests in hand when it is told to stop


def serve(resolver: Resolver, host: str, port: int, settings: Settings, tell: Callable[[str], None]) -> None:
    # There is no log of requests: an address may hold a text too.
    config = uvicorn.Config(
        make_app(resolver, settings),
        access_log=False,
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except (OSError, UnicodeError) as error:
        raise FastcorefError(f"cannot listen on {host}:{port} ({error}); choose another --host or --port") from error
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, and that is no failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        tell(f"serving on http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}; stop with Ctrl-C")
        server.run([listener])
