"""Telling a URL from a path, and keeping its secrets out of all that is printed or stored."""

import hashlib
import os
import re
from functools import lru_cache

WEB = ("http://", "https://")

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]{1,30}(://|::)")
# One link of a chain such as simplecache::zip://a.txt::s3://b/c.zip. pathlib leaves one slash of the two.
# A blank or a quotation mark may have been pasted in with it.
_SCHEME = re.compile(r"[\s\"'<]{0,9}(?:[\w+.-]{1,30}::){0,9}([a-zA-Z][a-zA-Z0-9+.-]{1,30}):[/\\]+")
_NEXT_LINK = re.compile(r"::(?=[\w+.-]{1,30}:[/:])")
# People leave signs unescaped in a password. So all up to an @ counts as one, unless a host plainly comes first.
_HOST_FIRST = re.compile(r"(?:[^:@/?#]*|(?:localhost|[\w-]*\.[\w.-]*|\[[\w:.%]*\]):\d+|\[[\w:.%]*\])[/?#]")
_HOST = re.compile(r"[^/?#&=\s]*")
_QUERY = re.compile(r"[?#]|;(?=\w*(?:session|sess|token)\w*=)", re.I)  # Java's servers put a session in the path
# What stores put into a signed link. These change from day to day, and say nothing of which file it is.
_SIGNATURE = re.compile(
    r"x-(amz|goog|oss)-.*|(x-)?signature|awsaccesskeyid|googleaccessid|key-pair-id|access_token", re.I
)
# Elsewhere these may say just that: ?policy=17, or the ?token= of a shared file.
_BESIDE_SIGNATURE = re.compile(r"expires|policy|token", re.I)
_AZURE_SIGNATURE = re.compile(r"sig|s(v|s|rt?|pr?|t|e|ip?|k[a-z]{1,3})")


def is_url(path: str) -> bool:
    return _URL.match(path) is not None and not os.path.exists(path)


def without_secrets(path: object) -> str:
    """A path as it is, or a URL without its password, its query and its fragment."""
    return "::".join(public for public, _ in _links(str(path)))


@lru_cache(maxsize=1)  # each file of an archive asks
def query_digest(url: str) -> str | None:
    """Tells apart URLs that differ only in their query, without holding it. A new signature does not change it."""
    fields = [field for _, query in _links(url) for field in query.split("&") if field]
    is_azure = any(field.startswith("sig=") for field in fields)
    names = [field.partition("=")[0] for field in fields]
    is_signed = any(name.lower().endswith("signature") for name in names)
    signs = [_SIGNATURE] + [_BESIDE_SIGNATURE] * is_signed + [_AZURE_SIGNATURE] * is_azure
    kept = sorted(
        field for field, name in zip(fields, names, strict=True) if not any(sign.fullmatch(name) for sign in signs)
    )
    query, salt = (text.encode(errors="surrogatepass") for text in ("&".join(kept), without_secrets(url)))
    return hashlib.pbkdf2_hmac("sha256", query, salt, 5000, 8).hex() if kept else None  # slow, against guessing


def cause_of(error: BaseException, path: str) -> str:
    """A library's error in words. Its own may quote any piece of a URL, so they serve only if none is secret."""
    cause = reason if isinstance(reason := getattr(error, "reason", None), OSError) else error
    words = str(getattr(cause, "strerror", None) or cause)
    is_the_systems = isinstance(cause, OSError) and type(cause).__module__ in ("builtins", "socket", "ssl")
    is_safe = without_secrets(path) == path or (is_the_systems and getattr(cause, "strerror", None))
    return words if words and is_safe and "://" not in words else type(cause).__name__


def _links(path: str) -> list[tuple[str, str]]:
    """What may be shown of each link of a chain, and its query. Only the last can be a web address."""
    links: list[tuple[str, str]] = []
    while scheme := _SCHEME.match(path):
        is_web = scheme[1].lower() in ("http", "https")
        following = None if is_web else _NEXT_LINK.search(path, scheme.end())
        public, query = _split(path[scheme.end() : following.start() if following else None], is_web)
        links.append((scheme[0] + public, query))
        if not following:
            return links
        path = path[following.end() :]
    return [*links, (path, "")]


def _split(address: str, is_web: bool) -> tuple[str, str]:
    if "@" in address and not _HOST_FIRST.match(address):
        slash = address.find("/", address.index("@"))
        user, _, _ = address[: slash if slash >= 0 else None].rpartition("@")
        if is_web or ":" in user:  # abfs://container@account is no secret
            address = address[len(user) + 1 :]
            host = _HOST.match(address)
            if host and not address.startswith(("/", "?", "#"), host.end()):
                return host[0], ""
    mark = _QUERY.search(address)
    if mark is None or not (is_web or "=" in address[mark.end() :]):  # in a store, ? is a glob and # part of a name
        return address, ""
    return address[: mark.start()], address[mark.end() :].partition("#")[0] if mark[0] != "#" else ""
