"""Keeps a visitor's code for the time that they take to sign in, and only when they ask to."""

import base64
import secrets
from typing import NamedTuple

from django.core.cache import cache
from django.http import HttpRequest

from . import keeping
from .analysis.limits import Refused
from .analysis.report import PLATFORMS
from .analysis.source import Source

KEEP_SECONDS = 3600
_SESSION_KEY = "health_code"


class Waiting(NamedTuple):
    source: Source
    platform: str | None


def form_fields(source: Source, platform: str | None) -> dict[str, str]:
    """The code goes in Base64, since a browser would change its line ends, and with them the fingerprint."""
    return {
        "saved_code": base64.b64encode(keeping.pack(source)).decode(),
        "name": source.name,
        "platform": platform or "",
    }


def keep(request: HttpRequest) -> None:
    try:
        source = keeping.unpack(
            base64.b64decode(request.POST["saved_code"], validate=True), request.POST.get("name", "")[-200:]
        )
    except ValueError:
        raise Refused("The code did not arrive whole. Paste it again, or choose its file.") from None
    platform = request.POST.get("platform")
    key = request.session.setdefault(_SESSION_KEY, f"health-code-{secrets.token_hex(16)}")
    cache.set(key, (keeping.pack(source), source.name, platform if platform in PLATFORMS else None), KEEP_SECONDS)


def take(request: HttpRequest) -> Waiting | None:
    key = request.session.pop(_SESSION_KEY, None)
    if key is None or (kept := cache.get(key)) is None:
        return None
    cache.delete(key)
    data, name, platform = kept
    return Waiting(keeping.unpack(data, name), platform)
