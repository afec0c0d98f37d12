"""The routes, their limits and their errors."""

import asyncio
import json
import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import Template

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from fastcoref._version import __version__
from fastcoref.core.errors import FastcorefError, LimitError
from fastcoref.io.formats.json_values import dumps
from fastcoref.output import html
from fastcoref.output.records import detailed_record
from fastcoref.resolver import Resolver
from fastcoref.result import Result
from fastcoref.service import access, schema
from fastcoref.service.units import in_utf_16
from fastcoref.service.work import Worker

_UPLOAD_SECONDS = 30  # or a few idle connections could hold every place in the queue
_FAULTS_SHOWN = 3


@dataclass(frozen=True)
class Settings:
    host_names: tuple[str, ...]
    token: str | None
    max_bytes: int
    max_queue: int


def make_app(resolver: Resolver, settings: Settings) -> Starlette:
    service = _Service(resolver, settings)
    health = {"status": "ok", "version": __version__, "model": resolver._shipped_as or resolver._model.system}
    fixed: dict[str, Callable[[], Response]] = {
        "/": partial(HTMLResponse, _page(resolver, bool(settings.token)), headers={"X-Frame-Options": "DENY"}),
        "/health": partial(_json, health),
        "/openapi.json": partial(_json, schema.description(bool(settings.token))),
    }

    async def get(request: Request) -> Response:
        return fixed[request.scope["path"]]()

    return Starlette(
        routes=[
            Route("/resolve", service.resolve, methods=["POST"]),
            Route("/view", service.view, methods=["POST"]),
            *(Route(path, get) for path in fixed),
        ],
        middleware=[Middleware(_guarded, {"localhost", *map(str.lower, settings.host_names)})],
        exception_handlers={HTTPException: _problem},
    )


def _guarded(app: ASGIApp, names: set[str]) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            access.check_caller(Headers(scope=scope), names)
        except HTTPException as error:
            return await (await _problem(None, error))(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


class _Service:
    def __init__(self, resolver: Resolver, settings: Settings) -> None:
        self._worker, self._settings, self._in_hand = Worker(resolver), settings, 0

    async def resolve(self, request: Request) -> Response:
        return await self._answer(request, _record, "application/json")

    async def view(self, request: Request) -> Response:
        return await self._answer(request, lambda _, result: result.to_html(), "text/html")

    async def _answer(self, request: Request, render: Callable[[schema.Question, Result], str], kind: str) -> Response:
        access.check_token(request.headers, self._settings.token)
        if self._in_hand >= self._settings.max_queue:
            raise HTTPException(503, "the queue is full; try again, or raise --max-queue", {"Retry-After": "1"})
        self._in_hand += 1
        try:
            body = await asyncio.wait_for(self._body(request), _UPLOAD_SECONDS)
            question = schema.Question.model_validate_json(body)
            answer = await self._worker.answer(question.document(), partial(render, question))
            return Response(answer.encode(errors="backslashreplace"), media_type=kind)
        except Exception as error:
            raise _as_refusal(error) from None
        finally:
            self._in_hand -= 1

    async def _body(self, request: Request) -> bytes:
        body, limit = bytearray(), self._settings.max_bytes
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise HTTPException(413, f"the body has more than {limit:,} bytes; split it, or raise --max-bytes")
        return bytes(body).removeprefix(b"\xef\xbb\xbf")


def _record(question: schema.Question, result: Result) -> str:
    record = detailed_record(result, question.style(), is_resolved=True)
    return dumps(in_utf_16(record) if question.offsets == "utf-16" else record)


def _as_refusal(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, ValidationError):
        faults = error.errors(include_input=False)[:_FAULTS_SHOWN]
        causes = (": ".join(filter(None, [".".join(map(str, each["loc"]))[:100], each["msg"]])) for each in faults)
        return HTTPException(400 if faults[0]["type"] == "json_invalid" else 422, "; ".join(causes))
    if isinstance(error, FastcorefError):
        return HTTPException(413 if isinstance(error, LimitError) else 422, str(error).removeprefix("request:1: "))
    if isinstance(error, asyncio.TimeoutError):
        return HTTPException(408, f"the body did not arrive within {_UPLOAD_SECONDS} seconds")
    if isinstance(error, ClientDisconnect):
        return HTTPException(400, "the body was cut short")
    # Without the error's message, which may quote the text.
    logging.getLogger("fastcoref").error(
        "%s%s", "".join(traceback.format_tb(error.__traceback__)), type(error).__name__
    )
    return HTTPException(500, "a fault of fastcoref's; the service's log says where")


async def _problem(request: Request | None, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    hint = "; see /openapi.json" * (error.status_code in (404, 405))
    return Response(json.dumps({"error": error.detail + hint}), error.status_code, error.headers, "application/json")


def _json(value: object) -> Response:
    return Response(json.dumps(value), media_type="application/json")


def _page(resolver: Resolver, needs_token: bool) -> str:
    """The view goes into a frame, which inherits this page's policy: so that allows the view's script too."""
    template, script = (Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "js"))
    return Template(template).substitute(
        style=html.part("css"),
        script=script,
        hashes=" ".join(f"'sha256-{html.script_hash(each)}'" for each in (script, html.part("js"))),
        level=resolver.resolve("It rains.")._level(None),  # which also loads all that the first request needs
        token="" if needs_token else "hidden",
    )
