"""Reading from a web server, through urllib: it heeds ``http_proxy``, and leaves a signed link as it is spelt."""

import base64
import io
import string
import urllib.request
import zlib
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.parse import quote, unquote_to_bytes, urlsplit

_SILENT_SECONDS = 120  # after which a server counts as gone
_FRUITLESS_TRIES = 2


class Download(io.RawIOBase):
    """One file's bytes. Servers close a transfer that waits while we work, so a broken one is taken up again."""

    _response: HTTPResponse | None = None

    def __init__(self, url: str) -> None:
        self._url = url
        self._response = response = _get(url, {})
        self.size, self.etag = response.length, response.headers["ETag"]
        self.charset = response.headers.get_content_charset()
        is_strong = self.etag and not self.etag.startswith("W/")
        self._version = self.etag if is_strong else response.headers["Last-Modified"]
        self._position = self._checksum = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        tries = 0
        while True:
            try:
                data = self._read(self._response or self._resume(), len(buffer))
                break
            except (OSError, HTTPException):
                self._hang_up()
                if (tries := tries + 1) > _FRUITLESS_TRIES:
                    raise
        buffer[: len(data)] = data
        self._position, self._checksum = self._position + len(data), zlib.crc32(data, self._checksum)
        return len(data)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        if self._response:
            self._response.close()
        self._response = None

    @staticmethod
    def _read(response: HTTPResponse, count: int) -> bytes:
        data = response.read1(count)
        if not data and response.length:  # http.client does not mind
            raise ConnectionError(None, "the server broke off the transfer")
        return data

    def _resume(self) -> HTTPResponse:
        """From where it broke off if the server can send a range of the same version, and else from the start."""
        wanted = {"Range": f"bytes={self._position}-", "If-Range": self._version} if self._version else {}
        self._response = response = _get(self._url, wanted)
        if response.status == 206:
            start, _, size = response.headers.get("Content-Range", "").partition("/")
            is_same = start.startswith(f"bytes {self._position}-") and (self.size is None or size == str(self.size))
        else:
            size_now, left, checksum = response.length, self._position, 0
            while left and (data := self._read(response, min(left, 1 << 16))):
                left, checksum = left - len(data), zlib.crc32(data, checksum)
            is_same = (size_now, left, checksum) == (self.size, 0, self._checksum)
        if not is_same or response.headers["ETag"] not in (None, self.etag):
            raise ConnectionError(None, "it changed on the server while it was read")
        return response


def _get(url: str, headers: dict[str, str]) -> HTTPResponse:
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    address = parts._replace(netloc=host.encode("idna").decode(), fragment="").geturl()
    request = urllib.request.Request(quote(address, string.punctuation), headers={"User-Agent": "fastcoref", **headers})
    if user:  # which must not follow a redirect to another host
        credentials = base64.b64encode(unquote_to_bytes(user if ":" in user else f"{user}:")).decode()
        request.add_unredirected_header("Authorization", f"Basic {credentials}")
    return urllib.request.build_opener(_Redirects, urllib.request.HTTPCookieProcessor).open(
        request, None, _SILENT_SECONDS
    )


class _Redirects(urllib.request.HTTPRedirectHandler):
    http_error_308 = urllib.request.HTTPRedirectHandler.http_error_302  # Python 3.10 lacks it

    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        old, new = urlsplit(req.full_url), urlsplit(newurl)
        if new.scheme not in ("http", "https"):
            return None
        request = super().redirect_request(req, fp, min(code, 307), msg, headers, newurl)
        if request and old[:2] == new[:2] and (credentials := req.get_header("Authorization")):
            request.add_unredirected_header("Authorization", credentials)
        return request
