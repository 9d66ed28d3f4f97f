"""How Python code moves through time: shifts, and the lines of event-driven frameworks."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...flow.program import UNKNOWN_LAG, Edge, words
from ...flow.variables import Key
from ...tree import COMPARISONS, Node
from .names import ROW_ACCESS
from .rows import Rows

SHIFTS = ("shift", "fshift", "bshift", "roll", "tshift")
CHANGES = ("diff", "pct_change")
_PRICE = re.compile(r"(?:^| )(?:close|closes|high|highs|low|lows|price|prices|px|volume|last)$|^(?:close|price) ")
_EARLIER = re.compile(r"\b(?:prev|previous|prior|yesterday|pre|lag|lagged)\b")
_CALENDAR = re.compile(
    r"\b(?:date|dates|time|datetime|timestamp|index|month|year|day|week|weekday|quarter|hour|session|symbol|ticker)\b"
)
_LENGTH = re.compile(r"^[nk]$|window|period|length|horizon|look|bars|days|ahead|forward|order|displacement|right")
LOADERS = re.compile(
    r"read_|download|load|fetch|get_\w*(?:data|bars|klines)|copy_rates|DataReader|history|DataFrame$|Series$"
)
_TIDYING = ("dropna", "ffill", "fillna", "copy", "set_index", "sort_index", "pivot", "pivot_table")
_LINES = frozenset(["open", "high", "low", "close", "volume"])
_NULL_TESTS = frozenset(["isna", "isnull", "notna", "notnull", "isnan"])
_GIVEN_LABELS = ("fit", "score", "evaluate", "accuracy_score")  # which lie in the future by design
NO_DATA = _NULL_TESTS | {"len", "range", "isinstance", "print", "zeros_like"}


class Series(Rows):
    def shift_of(self, call: Node) -> float | None:
        """The periods of a shift, a difference or a change. Positive is into the past."""
        owner = call.receiver
        as_function = owner is None or self.is_module(owner)
        given = call.argument(1 if as_function else 0, "periods", "n", "shift", "period")
        if given is None:
            return None if as_function else -1 if call.text == "bshift" else 1
        periods = self.number(given)
        if periods is None and (given := self.resolve(given)).text == "-" and len(given.kids) == 1:
            periods = -1 if self._is_a_length(given.kids[0]) else None  # at least
        if periods is not None and periods < 0 and self._may_be_newest_first(self.subject(call)):
            return None
        return -periods if periods is not None and call.text == "bshift" else periods

    def _is_a_length(self, node: Node) -> bool:
        """Whether a value that is not known is, by its name, a number of bars above zero."""
        return any(_LENGTH.search(words(part.text or str(part.value))) for part in node.walk())

    def _may_be_newest_first(self, series: Node | None) -> bool:
        """After a descending sort or a reversal on the spot, a negative period can point at the past."""
        if series is None:
            return False
        if series.kind == "index" and series.kids[1].kind == "slice" and self.number(series.kids[1].kids[2]) == -1:
            return True
        frame = self.frame_of(series) if self.column(series) is not None else series
        sort = next((call for call in self.lineage(frame) if call.text in ("sort_index", "sort_values")), None)
        return sort is not None and self.constant(sort.argument(None, "ascending")) is False

    def is_price(self, node: Node) -> bool:
        label = self.column(node) if node.kind == "index" else node.text if node.kind in ("name", "member") else None
        if node.kind == "index" and node.kids[-1].kind == "list" and len(labels := self._labels(node)) == 1:
            return labels[0] not in self.columns and bool(_PRICE.search(words(labels[0])))  # data[("Close", ticker)]
        if self.selects_a_symbol(node) and not self.definitions(node) and self._is_as_loaded(node.kids[0]):
            return True
        if label is None or _EARLIER.search(words(label)):
            return False
        if not (self.key(node) in self.price_keys or _PRICE.search(words(label))):
            return False
        # A price that the file computes is followed instead, unless it only comes from loading data.
        return all(self._is_loaded(found, node) for found in self.definitions(node))

    def _is_as_loaded(self, frame: Node) -> bool:
        """Whether a frame comes from a loader with nothing computed on the way, so that it holds prices."""
        steps = [call.text for call in self.lineage(frame) if call.text not in _TIDYING]
        return bool(steps) and bool(LOADERS.search(steps[0])) and steps[0] not in ("DataFrame", "Series")

    def _is_loaded(self, definition: Node, use: Node) -> bool:
        if definition.kind == "parameter":
            return not self.callers.get(definition.scope)
        if definition.kids[0].text.lower() == f"[{definition.kids[1].text}]".lower():  # DataFrame({"close": close})
            return True
        for part in definition.kids[1].walk():
            if part.text in SHIFTS or self.row_of(part) is not None:
                return False
            is_another = part.kind != "call" and self.key(part) != self.key(use) and self.definitions(part)
            if is_another and _PRICE.search(words(self.column(part) or part.text)):
                return False
        return definition.text == "="

    @cached_property
    def price_keys(self) -> set[Key | None]:
        """Whatever its name, a series is a price if the file takes its returns or trades on it."""
        found = [self.subject(call) for call in self.calls("pct_change")]
        ratios = [node.kids for node in self.nodes["op"] if node.text == "/" and node.kids[1].text == "shift"]
        found += [
            now
            for now, before, *_ in ratios
            if self.column(now) and before.receiver and self.key(before.receiver) == self.key(now)
        ]
        found += [call.argument(0, "close") for call in self.calls("from_signals")]
        return {self.key(node) for node in found if node and "open" not in (self.column(node) or node.text).lower()} - {
            None
        }

    def is_calendar(self, series: Node) -> bool:
        """Tomorrow's date is known today."""
        named = self._own_parts(self.resolve(series))
        parts = [part for node in named for part in (node, *self._own_parts(self.resolve(node)))]
        is_dated = any(_CALENDAR.search(words(self.column(part) or part.text)) for part in [series, *parts[:200]])
        return is_dated and not self.age.found(series)

    def _own_parts(self, value: Node) -> Iterator[Node]:
        """A value's nodes, without the arguments of a loader, which name dates whatever column is used."""
        pending = [value]
        while pending:
            node = pending.pop()
            if node.kind != "call" or not (LOADERS.search(node.text) or node.text.startswith("pivot")):
                yield node
                pending += node.kids

    def is_line(self, node: Node, depth: int = 0) -> bool:
        """Whether a backtrader expression is a data feed, one of its lines or an indicator."""
        node = self.resolve(node)
        if depth > 6:
            return False
        if node.kind == "call":
            return self.qualified(node).startswith(("backtrader.ind", "backtrader.talib", "backtrader.If"))
        if node.kind == "op":
            return any(self.is_line(kid, depth + 1) for kid in node.kids[:2])
        if node.kind == "index":
            return node.kids[0].path == "self.datas"
        if node.kind != "member" or node.text in ("lines", "l", "datas", "array", "datetime", "params", "p"):
            return False
        if (
            node.text in _LINES
            or node.kids[0].text in ("lines", "l")
            or re.fullmatch(r"self\.data\d*(?:_\w+)?", node.path)
        ):
            return not self.definitions(node)
        return self.is_line(node.kids[0], depth + 1)

    def line_read(self, node: Node) -> tuple[Node, float] | None:
        """A backtrader line and how many bars ago it is read, for `line[-1]`, `line(-1)` and `line.get(ago=-1)`."""
        if self.framework != "backtrader" or len(node.kids) < 2:
            return None
        line, given = node.kids[0], node.kids[1] if len(node.kids) == 2 else None
        if node.kind == "call" and node.text == "get" and node.receiver:
            line, given = node.receiver, node.argument(0, "ago")
        ahead = self.number(given)
        return (line, -ahead) if ahead is not None and self.is_line(line) else None

    def edges(self, node: Node) -> Sequence[Edge]:
        edges = self._plain_edges(node)
        if node.kind in ("index", "member") and (sources := self.computed_sources(node)):
            return [*edges, *((source, self.own_lag(node)) for source in sources)]
        return edges

    def _plain_edges(self, node: Node) -> Sequence[Edge]:
        kind = node.kind
        if kind == "name":
            found = self.definitions(node)
            if (
                len(found) == 1
                and found[0].end < node.order
                and found[0].kind == "assign"
                and not found[0].kids[0].kids
            ):
                return [(found[0], 0)]  # the usual case
        elif kind == "op":
            return super().edges(node)
        elif kind == "index" and str(node.kids[-1].value).startswith(
            "&"
        ):  # FreqAI replaces its labels with predictions
            return ()
        if (
            kind in ("name", "member", "index")
            and (found := self.definitions(node))
            and (kind == "name" or not self.line_read(node))
        ):
            return self._variable_edges(node, found)
        if kind in ("index", "call") and (read := self.line_read(node)):
            return [read]
        if kind == "index":
            return self._index_edges(node)
        if kind == "call" and node not in self.callee:
            return self._call_edges(node)
        if kind == "member" and node.text in ("index", "shape", "columns", "size", "empty"):
            is_a_choice = node.text == "index" and any(
                part.text in ("nlargest", "nsmallest", "sort_values", *COMPARISONS) for part in node.kids[0].walk()
            )
            return [(node.kids[0], 0)] if is_a_choice else ()
        if kind == "assign":
            return self._assignment_edges(node)
        return super().edges(node)

    def _variable_edges(self, node: Node, found: Sequence[Node]) -> list[Edge]:
        lag, first, ahead = 0.0, found[0].order, []
        if node.kind == "name":
            if self.computed_writes and self.column(node.parent) is not None:  # that column finds its own
                found = [source for source in found if source not in self.computed_writes]
            found = [part for source in found for part in self._unpacked(source, node)]
        if self.column(node) is not None:
            frame = self.frame_of(node)
            lag = self.own_lag(node)
            shifts = [call for call in self.lineage(frame) if call.text in SHIFTS and call.order > first]
            lag += sum(max(self.shift_of(call) or 0, 0) for call in shifts)
            ahead = [(call, 0.0) for call in shifts if (self.shift_of(call) or 0) < 0]
            lag += sum(
                periods
                for statement, labels, periods in self._lagged_by_variable.get(frame.path, ())[:24]
                if first < statement.order
                and statement.end < node.order
                and (not labels or self.column(node) in labels)
            )
        return ahead + [
            (source, lag + self._is_of_an_earlier_round(source, node))
            for source in found
            if len(found) == 1 or self.live(source)
        ]

    @cached_property
    def _lagged_by_variable(self) -> dict[str, list[tuple[Node, set[str], float]]]:
        """Each frame's `frame[name] = frame[name].shift(n)`, with the columns meant if the file lists them, and n."""
        found: dict[str, list[tuple[Node, set[str], float]]] = {}
        for call in self.calls("shift"):
            statement = next((outer for outer in call.ancestors() if outer.kind == "assign"), None)
            source = call.receiver
            if statement is None or source is None or source.kind != "index" or self.column(source) is not None:
                continue
            target, label = statement.kids[0], source.kids[-1]
            same = [kid.path for kid in target.kids] == [kid.path for kid in source.kids]
            if same and label.kind == "name" and source.kids[0].path and (periods := self.shift_of(call) or 0) > 0:
                loop = next((start for start in self.definitions(label) if start.text == "each"), None)
                listed = self.resolve(loop.kids[1] if loop else label)
                labels = {kid.value for kid in listed.kids if listed.kind == "list" and isinstance(kid.value, str)}
                found.setdefault(source.kids[0].path, []).append((statement, labels, periods))
        return found

    def _unpacked(self, source: Node, use: Node) -> list[Node]:
        """For `features, labels = prepare(frame)`, the element that the name receives."""
        names = source.kids[0].kids if source.kind == "assign" and source.kids[0].kind == "list" else ()
        position = next((n for n, name in enumerate(names) if name.path == use.path), None) if names else None
        if position is None:
            return [source]
        value = self.resolve(source.kids[1])
        if value.text == "train_test_split":  # a training and a test part of each argument
            return value.positional[position // 2 : position // 2 + 1]
        if source.text == "each" and value.text == "zip" and len(value.positional) == len(names):
            return [value.positional[position]]
        if source.text == "each" and value.text == "enumerate":
            return value.positional[:position]
        function = self.callee.get(value)
        tuples = [kid for node in self.returns.get(function, ()) for kid in node.kids] if function else [value]
        if tuples and all(found.kind == "list" and len(found.kids) == len(names) for found in tuples):
            return [found.kids[position] for found in tuples]
        return [source]

    def own_lag(self, node: Node) -> float:
        """The lag of a column's read in a loop, as in `frame.loc[i - 1, "close"]` and `frame.iloc[i - 1]["close"]`."""
        if not self.counters or node.kind not in ("index", "member"):
            return 0
        return -(self.row_of(node) or 0) - (self.row_of(self.resolve(self.frame_of(node))) or 0)

    def _index_edges(self, node: Node) -> list[Edge]:
        series, position = node.kids[:2]
        if (row := self.row_of(node)) is not None:
            return [(series, -row)]
        if isinstance(position.value, str) and (fields := self._fields.get(position.value)) and not self.own_lag(node):
            return [(field, 0) for field in fields[:24]]
        if position.kind == "list":
            labels = [(None, f"[{label.value}]") for label in position.kids]
            return [(source, 0.0) for key in labels for source in self.reaching(key, node)] + [(series, 0.0)]
        back = self.number(position)
        if back is not None and back < -1:
            return [(series, -1 - back)]
        if position.kind == "slice" and position.kids[1].kind != "other":  # a window that ends before its bound
            end = self.linear(position.kids[1])
            return [(series, max(1 - end.offset, 0) if end and end.terms else 1)]
        return [(kid, 0) for kid in node.kids if kid.kind != "constant"]

    @cached_property
    def _fields(self) -> dict[str, list[Node]]:
        """The variables that the file's dictionaries hold under each key."""
        found: dict[str, list[Node]] = {}
        for node in self.nodes["keyword"]:
            if node.parent.text == "dict" and node.kids[0].kind == "name":
                found.setdefault(node.text, []).append(node.kids[0])
        return found

    def _call_edges(self, call: Node) -> list[Edge]:
        name, subject = self.function_name(call), self.subject(call)
        if name in SHIFTS and subject:
            periods = self.shift_of(call)
            return [(subject, UNKNOWN_LAG if periods is None else periods)]
        if name in CHANGES and subject:
            return [(subject, min(self.shift_of(call) or 0, 0))]
        if name in _NULL_TESTS and subject and self._is_sparse(subject):
            return [(subject, 0)]
        if name in NO_DATA or name in _GIVEN_LABELS:
            return []
        if name == "assign" and subject:
            return [(subject, 0)]
        owner = call.receiver
        sources = [*([owner] if owner and not name.startswith("predict") else []), *call.kids[1:]]
        return [(source, 0) for source in sources if source.kind != "constant"]

    def _is_sparse(self, series: Node) -> bool:
        """Whether a series has values on chosen rows only, so that testing for one asks if the row was chosen."""
        value = self.resolve(series)
        chosen = value.kids[0] if self.column(value) is not None else value
        by_position = chosen.kind == "index" and chosen.kids[0].text == "iloc" and chosen.kids[1].kind != "slice"
        return value.text in ("where", "mask") or (by_position and self.row_of(chosen) is None)

    def _assignment_edges(self, node: Node) -> list[Edge]:
        target, value = node.kids
        row, edges = self._head_start(node) if node.text == "append" else 0.0, []
        while target.kind in ("index", "member"):
            if target.kind == "index" and target.kids[1].kind != "constant":
                row = self.row_of(target) or row
                edges += [(kid, 0.0) for kid in target.kids[1:] if self.row_of(target) is None]
            target = target.kids[0]
        if node.text not in ("=", "each", "append"):
            edges.append((node.kids[0], 0))
        return [*edges, (value, row), (node.guard, row)]

    def lineage(self, frame: Node) -> list[Node]:
        """The calls that a frame came through, latest first."""
        start: Node = frame
        if frame.kind == "name" and len(found := self.definitions(frame)) == 1 and found[0].text == "=":
            start = found[0]  # shared by every use of the frame
        if start not in self._lineages:
            calls = []
            for _ in range(24):
                if frame.kind == "call" and frame not in self.callee:
                    calls.append(frame)
                    following = self.subject(frame)
                elif frame.kind == "index" or (frame.kind == "member" and frame.text in ROW_ACCESS):
                    following = frame.kids[0]
                elif frame.kind == "call":
                    following = self.resolve(frame)
                elif frame.kind == "member" and frame.text.lower() in _LINES and self.key(frame) is None:
                    following = frame.kids[0]  # a loaded column, as in `bars.Close`
                else:
                    following = self._latest_value(frame)
                if following is None or following is frame:
                    break
                frame = following
            self._lineages[start] = calls
        return self._lineages[start]

    def _latest_value(self, use: Node) -> Node | None:
        for found in self.definitions(use):
            if found.kind == "parameter":
                return next(iter(self.arguments(found)), None) or self._handed_on(found)
            if found.text == "=" and self.key(found.kids[0]) == self.key(use):
                return found.kids[1]
        return None

    def _handed_on(self, parameter: Node) -> Node | None:
        """freqtrade gives the signal methods the frame that `populate_indicators` returns."""
        makers = self.functions.get("populate_indicators", ()) if parameter.scope.text.endswith("_trend") else ()
        returned = [value for maker in makers for node in self.returns.get(maker, ()) for value in node.kids]
        return returned[-1] if returned else None

    @cached_property
    def _lineages(self) -> dict[Node, list[Node]]:
        return {}
