"""A request's charset. Django takes any codec's name for one, and fails on some before any middleware runs."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.utils.http import parse_header_parameters


def vetted(application: WSGIApplication) -> WSGIApplication:
    """A Content-Type whose charset cannot decode text loses its parameters."""

    def vet(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stated = environ.get("CONTENT_TYPE", "")
        try:
            b"\xff".decode(parse_header_parameters(stated)[1].get("charset", "utf-8"), "replace")
        except (LookupError, ValueError):
            environ["CONTENT_TYPE"] = stated.partition(";")[0]
        return application(environ, start_response)

    return vet
