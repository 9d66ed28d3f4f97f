"""Columns that reach a model because nothing takes them out of its features."""

from collections.abc import Iterator

from ...tree import Node
from .signals import Python

_KEEPS_COLUMNS = ("dropna", "copy", "fillna", "ffill", "reset_index")
_MAX_MODELS = 20  # which keeps the work linear


def left_among_the_features(python: Python) -> Iterator[Node]:
    """The columns from later bars that `frame.drop(columns=["target"])` leaves in what a signal is predicted from."""
    predictions = [call for call in python.calls("predict", "predict_proba") if call in python.decisions]
    drops = [call for call in python.calls("drop") if _drops_listed_columns(python, call)]
    for prediction in predictions[:_MAX_MODELS] if drops else ():
        behind = python.values_behind(prediction.positional[:1])
        if any(node.kind == "index" and python.possible_labels(node) for node in behind):
            continue  # the features are chosen by name
        for drop in (drop for drop in drops if drop in behind):
            yield from (column for column in _columns_before(python, drop) if python.age(column.kids[1]) < 0)


def _drops_listed_columns(python: Python, call: Node) -> bool:
    labels = call.argument(0, "columns")
    is_of_columns = call.argument(None, "columns") or python.constant(call.argument(1, "axis")) in (1, "columns")
    if labels is None or not is_of_columns:
        return False
    labels = python.resolve(labels)
    return all(isinstance(label.value, str) for label in (labels.kids if labels.kind == "list" else [labels]))


def _columns_before(python: Python, drop: Node) -> Iterator[Node]:
    """The assignments to the frame's columns that the file never lists, deletes or selects away."""
    frame = drop.receiver
    if frame is None or frame.kind != "name":
        return
    listed = {node.value for node in python.nodes["constant"] if node.parent.kind != "index" or _is_deleted(node)}
    earlier = [node for node in python.nodes["assign"] if node.scope is drop.scope and node.end < drop.order]
    for node in sorted(earlier, key=lambda node: -node.order):
        target, value = node.kids
        if target.path == frame.path and value.text not in _KEEPS_COLUMNS:
            return
        label = python.column(target)
        if label is not None and label not in listed and target.kids and python.frame_of(target).path == frame.path:
            yield node


def _is_deleted(label: Node) -> bool:
    """`del frame["x"]` leaves the index outside any expression."""
    return label.parent.parent.kind in ("other", "block")
