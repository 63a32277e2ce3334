"""An Ollama server's address, read as Ollama itself reads OLLAMA_HOST."""

import ipaddress
import re
from urllib.parse import urlsplit

from reviewer.errors import BadSetting

_PORT = 11434
_PORT_OF_SCHEME = {"http": 80, "https": 443}
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*):([^:]*)")
_NAME = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?")


def url_of(address: str) -> str:
    """Return the full URL, with scheme and port. Raises `BadSetting` if the text is no address."""
    text = address.strip().strip("\"'").strip()
    scheme, has_scheme, rest = ("https://ollama.com" if text == "ollama.com" else text).partition("://")
    scheme, rest = (scheme.lower(), rest) if has_scheme else ("http", text)
    place, _, path = rest.partition("/")
    user, at, place = place.rpartition("@")
    split = _HOST_AND_PORT.fullmatch(place)
    name, port = split.groups() if split else (place, "")
    host = _connectable(name.strip("[]") if name else "127.0.0.1")
    if scheme not in _PORT_OF_SCHEME or not host or not text.isprintable():
        raise BadSetting(f"The Ollama host {address!r} is not an address. Write it as http://127.0.0.1:11434.")
    if not (re.fullmatch("[0-9]{1,5}", port) and int(port) <= 65535):
        port = str(_PORT_OF_SCHEME[scheme] if has_scheme else _PORT)
    return f"{scheme}://{user}{at}{host}:{port}/{path}".rstrip("/")


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _connectable(name: str) -> str:
    """Return the host to connect to: loopback for "every address", and "" for what is no host name."""
    try:
        ip = ipaddress.ip_address(name)
    except ValueError:
        return name if _NAME.fullmatch(name) else ""
    if ip.version == 6:
        return "[::1]" if ip.is_unspecified else f"[{ip}]"
    return "127.0.0.1" if ip.is_unspecified else str(ip)
