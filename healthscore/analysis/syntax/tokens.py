"""Tokens for the languages that we parse ourselves. A token is a leaf of the tree."""

import re
from collections.abc import Iterable

from ..limits import MAX_DEPTH, TooDeep
from ..tree import Node

NUMBER = r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# Pasting from a web page brings these in. Each replacement keeps every offset.
_TYPOGRAPHY = {"–": "-", "−": "-"}


def plain(text: str) -> str:
    for fancy, ordinary in _TYPOGRAPHY.items():
        text = text.replace(fancy, ordinary)
    return text


def tokenize(pattern: re.Pattern[str], text: str, *, fold_case: bool = False) -> list[Node]:
    """The pattern's groups are `name`, `symbol`, `number`, `string`, `junk` and the ignored `comment`."""
    tokens = []
    for match in pattern.finditer(text):
        kind = match.lastgroup
        if kind is None or kind == "comment":
            continue
        word, at = match[kind], match.start(kind)
        if kind == "name":
            tokens.append(Node(kind, word.lower() if fold_case else word, at))
        elif kind == "number":
            tokens.append(Node("constant", "", at, (), float(word)))
        elif kind != "string":
            tokens.append(Node(kind, word, at))
        elif len(word) > 1 and word[-1] in "\"'“”":
            tokens.append(Node("constant", "", at, (), word[1:-1]))
        else:
            tokens.append(Node("junk", '"', at))
    return tokens


def merge_phrases(tokens: list[Node], phrases: dict[str, str]) -> list[Node]:
    """Replace runs of words, such as `buy to cover`, with one token. The longest phrase wins."""
    by_start: dict[str, list[tuple[list[str], str]]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        by_start.setdefault(phrase.split()[0], []).append((phrase.split(), phrases[phrase]))
    merged, position = [], 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        for words, replacement in by_start.get(token.text, ()):
            if [later.text for later in tokens[position - 1 : position - 1 + len(words)]] == words:
                token = Node("symbol", replacement, token.at)
                position += len(words) - 1
                break
        merged.append(token)
    return merged


def unmatched(tokens: Iterable[Node]) -> list[Node]:
    """The brackets that have no partner."""
    opened: list[Node] = []
    strays = []
    for token in tokens:
        if token.kind != "symbol":
            continue
        if token.text in ("(", "[", "{"):
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise TooDeep
        elif partner := _CLOSERS.get(token.text):
            if len(opened) > 1 and opened[-1].text != partner and opened[-2].text == partner:
                strays.append(opened.pop())
            if opened and opened[-1].text == partner:
                opened.pop()
            else:
                strays.append(token)
    return sorted(strays + opened, key=lambda token: token.at)


def bracket_errors(tokens: list[Node], strays: list[Node]) -> list[tuple[int, str]]:
    """Only where every token was understood: an unclosed string could hide the partner."""
    if not strays or any(token.kind == "junk" for token in tokens):
        return []
    return [(token.at, f"This {token.text} has no matching bracket, so the code will not compile.") for token in strays]
