"""Reading the API's JSON."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

DEEPEST = 20
_TOO_DEEP = "The JSON is nested too deeply."


class JSONParser(parsers.JSONParser):
    """Refuses nesting that would overflow the stack, here or in whatever quotes the value later."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        level: list[Any] = [data]
        for _ in range(DEEPEST):
            nested = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
            level = [value for values in nested for value in values]
        if level:
            raise ParseError(_TOO_DEEP)
        return data
