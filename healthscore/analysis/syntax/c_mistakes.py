"""Certain mistakes in MQL and C#. tree-sitter lists the unread lines, and their tokens say whose fault it is."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from ..tree import Node, Parsed
from .mistakes import (
    CUT_SHORT,
    NO_OPERAND,
    NO_SEMICOLON,
    NO_TYPE,
    error,
    foreign_character,
    lacks_an_operand,
    lone_backtick,
)

_TOKENS = re.compile(
    rb"""//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)|\#(?:\\\n|[^\n])*|(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*)"""
    rb"""|(?P<constant>\d[\w.]*|\$"[^\n]*"|@"(?:[^"]|"")*+"|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
    rb"""|(?P<symbol>\+\+|--|&&|\|\||=>|\?\?=?|<<=?|>>=?|[-+*/%=!<>&|^]=|\S)"""
)
_REWRITES_CODE = re.compile(rb"\#\s*if(?!ndef)|\#\s*else|\\[ \t]+\n|\$@\"|\"\"\"")
_PAGE_TEXT = re.compile(r"\s*+(?:[-=*<>|]|[^\W\d]++ [^\W\d]++ [^\W\d]++ [^\W\d])")
_TYPES = ("int", "double", "bool", "string", "datetime")
_STARTS = frozenset([*_TYPES, "if", "for", "while", "return", "else", "break", "void", "}"])
_COMPARING = ("<", ">", "<=", ">=", "==", "!=", "&&", "||")
_HEADS = frozenset(["if", "for", "foreach", "while", "switch", "catch", "using", "lock"])
_OPERATOR_WORDS = frozenset(["new", "is", "as", "in", "await", "return", "else", "do", "const", "static", "where"])


def mistakes(code: bytes, parsed: Parsed, strays: list[Node]) -> list[tuple[int, str]]:
    """`strays` are the brackets that have no partner."""
    if _REWRITES_CODE.search(code):
        return []
    tokens = [
        Node(found.lastgroup, found[0].decode(errors="replace"), found.start())
        for found in _TOKENS.finditer(code)
        if found.lastgroup
    ]
    if strays:
        is_cut_short = strays[0].text == "{" and all(stray.text in "([{" for stray in strays) and tokens[-1].text != "}"
        return [error(tokens[-1].at, CUT_SHORT)] if is_cut_short and parsed.skipped else []
    if len(parsed.skipped) > 6 + parsed.code_lines / 10:
        return []
    unread = {line + near for line in parsed.skipped for near in (-1, 0, 1)}
    found = [(at, cause) for at, cause in _suspects(tokens, parsed) if parsed.line_of(at) in unread] if unread else []
    if stray := lone_backtick(tokens):
        found.append((stray.at, foreign_character(stray)))
    found += [  # the C++ grammar reads `< && x` as the address of a label
        (one.at, NO_OPERAND)
        for n, (one, two) in enumerate(pairwise(tokens))
        if two.text == "&&" and one.text in _COMPARING and not _may_end_a_type(tokens[max(n - 12, 0) : n + 2])
    ]
    return [
        error(at, cause)
        for at, cause in sorted(found)[:1]
        if not _PAGE_TEXT.match(parsed.lines[parsed.line_of(at) - 1])
    ]


def _suspects(tokens: list[Node], parsed: Parsed) -> Iterator[tuple[int, str]]:
    opened: list[str] = []  # the word before each open round bracket
    statement: list[Node] = []  # its tokens so far, without those inside round brackets
    following = [*tokens[2:], Node("end", "", tokens[-1].at)] if tokens else []
    for position, (before, token, after) in enumerate(zip(tokens, tokens[1:], following, strict=False)):
        if not opened:
            statement = [] if before.text in (";", "{", "}", "else") else [*statement[:1], *statement[1:][-40:], before]
        if before.text == "(":
            opened.append(tokens[position - 1].text)
        elif before.text == ")" and opened and (head := opened.pop()) and not opened:
            if head in _HEADS:
                statement = []
                if head in ("if", "for", "while") and token.text in ("}", "else", *_COMPARING):
                    yield before.at, f"A statement must follow the brackets of this {head}"
            elif len(statement) == 2 and token.text != ";" and get_close_matches(head.lower(), _HEADS, cutoff=0.8):
                yield statement[0].at, "This keyword is misspelt"
        if before.kind == token.kind == "symbol":
            is_missing = lacks_an_operand(before, token) or (before.text, token.text) == (",", ")")
            if is_missing and not _may_end_a_type(tokens[max(position - 12, 0) : position + 2]):
                yield before.at, NO_OPERAND
        elif before.text == "const" and token.text == "&":
            yield token.at, NO_TYPE
        elif opened:
            if (
                token.kind == "constant"
                and token.text[0].isdigit()
                and before.kind != "symbol"
                and before.text not in _OPERATOR_WORDS
            ):
                yield before.at, "A comma or an operator is missing here"
            continue
        if not opened and _is_left_over(before, token, after, parsed):
            yield token.at, "This word is left over after its statement"
        if not opened and parsed.line_of(before.at) < parsed.line_of(token.at) and _is_whole(statement, before):
            is_a_statement = token.kind == "name" and (after.text in ("=", "(", ".", "[", "+=") or after.kind == "name")
            is_a_list = token.text == "}" and after.text in (";", ",", ")")
            if (token.text in _STARTS or (is_a_statement and token.text not in _OPERATOR_WORDS)) and not is_a_list:
                yield before.at, NO_SEMICOLON


def _is_left_over(before: Node, word: Node, after: Node, parsed: Parsed) -> bool:
    """As in `Close(position);abc`. On a line of its own the word may be a heading, and in capitals a macro."""
    if before.text not in (";", "}") or word.kind != "name" or word.text in (*_STARTS, *_OPERATOR_WORDS):
        return False
    ends_the_line = parsed.line_of(before.at) == parsed.line_of(word.at) < parsed.line_of(after.at)
    is_a_macro = word.text.isupper() and len(word.text) > 1
    return ends_the_line and not is_a_macro and after.text in (*_STARTS, "private", "protected", "public")


def _may_end_a_type(tokens: list[Node]) -> bool:
    """As in `(List<int>)`, `(CObject *)`, `int?` and `double[,,]`."""
    *earlier, before, token = (token.text for token in tokens)
    is_generic = ">" in (before, token) and "<" in (*earlier, before)
    is_a_rank = before == token == "," and [word for word in earlier if word != ","][-1:] in (["["], ["<"])
    return is_generic or is_a_rank or before == "?" or (before == "*" and token in (")", ",", ">"))


def _is_whole(statement: list[Node], last: Node) -> bool:
    """Whether these tokens are a declaration, an assignment, a return or a call. A name in capitals may be a macro."""
    if not statement or statement[0].text.isupper() or statement[0].text == "[" or last.text in _OPERATOR_WORDS:
        return False
    words = [token.text for token in statement]
    is_a_call = last.text == ")" and words[-1] == "(" and all(word == "." for word in words[1:-1:2])
    is_a_declaration = len(words) > 1 and "(" not in words and words[0] in (*_TYPES, "using")
    has_a_value = "," not in words and ("=" in words or "+=" in words or words[0] == "return")
    return is_a_call or ((is_a_declaration or has_a_value) and (last.kind != "symbol" or last.text in (")", "]")))
