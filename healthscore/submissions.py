"""Code as a form or an API request brings it: one file, or one text."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from .analysis.limits import MAX_BYTES, MAX_NOTEBOOK_BYTES, Refused
from .analysis.source import Source

# JSON and form encoding spell one byte of source with up to six.
MAX_REQUEST_BYTES = 6 * MAX_BYTES + 65_536


def is_too_large(request: HttpRequest) -> bool:
    length = request.headers.get("Content-Length", "")
    room_for_a_file = MAX_NOTEBOOK_BYTES if request.content_type == "multipart/form-data" else 0
    return length.isdecimal() and int(length) > MAX_REQUEST_BYTES + room_for_a_file


def submitted(text: str | None, file: "UploadedFile[Any] | None", name: str = "") -> Source:
    if file is not None and text:
        raise Refused("Both a file and pasted code were sent. Send one of them.")
    if file is not None:
        return Source(file.read(MAX_NOTEBOOK_BYTES + 1), file.name or "")
    if text is None:
        raise Refused("No code was sent. Paste it, or choose a file.")
    return Source.pasted(text, name)
