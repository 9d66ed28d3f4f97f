from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.finders import BaseFinder
from django.core.files.storage import FileSystemStorage

_NAME = "plotly.min.js"


class PlotlyFinder(BaseFinder):
    """Serves the script that the plotly package ships."""

    def __init__(self) -> None:
        spec = find_spec("plotly")
        assert spec is not None
        assert spec.origin is not None
        self.storages = {"plotly": FileSystemStorage(Path(spec.origin).parent / "package_data")}

    def find(self, path: str, find_all: bool = False, **kwargs: Any) -> Any:
        if path != _NAME:
            return []
        found = self.storages["plotly"].path(_NAME)
        return [found] if find_all else found

    def list(self, ignore_patterns: Iterable[str] | None) -> Iterator[tuple[str, FileSystemStorage]]:
        yield _NAME, self.storages["plotly"]
