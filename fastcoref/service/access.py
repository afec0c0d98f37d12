"""Who may ask. Any web page can make its reader's browser send a request to a local port."""

import hmac
import ipaddress
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from fastcoref.core.errors import UsageError


def check_exposure(host: str, token: str | None) -> None:
    address = _address(host)
    if not token and not (address.is_loopback if address else host.lower() == "localhost"):
        raise UsageError(f"other machines could reach {host or 'every address'}; set a token in FASTCOREF_TOKEN")


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


def check_caller(headers: Headers, names: Collection[str]) -> None:
    """A stranger's name can be pointed at this machine, and is then the same origin. An address cannot."""
    host, origin = headers.get("host", "").lower(), headers.get("origin")
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    if name not in names and not _address(name):
        raise HTTPException(403, "this is not a name of the service; use its address, or start it with --allow-host")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise HTTPException(403, "requests from other web origins are refused; call it from your own server")


def check_token(headers: Headers, token: str | None) -> None:
    if token:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), token.encode()):
            problem = "the token is missing or wrong; send the header `Authorization: Bearer TOKEN`"
            raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
