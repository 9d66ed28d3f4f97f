"""C#, for NinjaScript and cTrader."""

import re

import tree_sitter_c_sharp
from tree_sitter import Language
from tree_sitter import Node as Raw

from ..tree import Node, Parsed, assign, block
from .mistakes import error
from .sitter import Converter, blanked

_GENERATED = re.compile(rb"^[ \t]*#region NinjaScript generated code[\s\S]*?(?:#endregion|\Z)", re.MULTILINE)
_REGION = re.compile(rb"^[ \t]*#(?:end)?region[^\n]*", re.MULTILINE)
_AFTER_AN_ENUM = re.compile(rb"(\benum\s[^{};]{1,200}\{[^{};]*+\}\s*+);")


def parse(text: str) -> Parsed:
    code = text.encode()
    for pattern in (_GENERATED, _REGION):
        code = pattern.sub(blanked, code)
    code = _AFTER_AN_ENUM.sub(rb"\1 ", code)
    return _CSharp(text, code).parse()


class _CSharp(Converter):
    language = Language(tree_sitter_c_sharp.language())
    same_as = {
        "integer_literal": "number", "real_literal": "number", "boolean_literal": "boolean",
        "prefix_unary_expression": "unary", "postfix_unary_expression": "unary", "declaration_list": "several",
        "local_declaration_statement": "several", "field_declaration": "several", "global_statement": "several",
        "variable_declaration": "variables", "constructor_declaration": "method_declaration",
        "local_function_statement": "method_declaration", "struct_declaration": "class_declaration",
        "using_directive": "nothing", "modifier": "nothing", "attribute_list": "nothing", "ERROR": "several",
        "empty_statement": "nothing", "enum_declaration": "nothing", "predefined_type": "identifier",
        "null_literal": "identifier", "this": "identifier", "implicit_parameter": "nothing",
    }  # fmt: skip

    def on_namespace_declaration(self, raw: Raw) -> Node:
        return self.field(raw, "body")

    def on_generic_name(self, raw: Raw) -> Node:
        return self.convert(raw.named_child(0))

    def on_member_access_expression(self, raw: Raw) -> Node:
        owner, name = self.field(raw, "expression"), self.field(raw, "name")
        return name if owner.text == "this" else Node("member", name.text, raw.start_byte, [owner])

    def on_member_binding_expression(self, raw: Raw) -> Node:
        return Node("member", self.field(raw, "name").text, raw.start_byte, [Node("other", "", raw.start_byte)])

    def on_invocation_expression(self, raw: Raw) -> Node:
        arguments = self.children(raw.child_by_field_name("arguments"))
        return self.invocation(raw.start_byte, self.field(raw, "function"), arguments)

    def on_element_access_expression(self, raw: Raw) -> Node:
        indexes = self.children(raw.child_by_field_name("subscript")) or [Node("other", "", raw.start_byte)]
        return Node("index", "", raw.start_byte, [self.field(raw, "expression"), *indexes])

    def on_argument(self, raw: Raw) -> Node:
        parts = raw.children
        self.depth -= 1  # an argument is no level of its own
        value = self.convert(parts[-1] if parts else None)
        self.depth += 1
        if len(parts) == 1:
            if parts[0].type == "declaration_expression" and raw.parent and raw.parent.type == "argument_list":
                self.parsed.errors.append(error(raw.start_byte, "A comma is missing here"))
            return value
        if any(part.type in ("out", "ref") for part in parts):
            return Node("assign", "+=", value.at, [value, Node("other", "", value.at)])
        label = raw.child_by_field_name("name")
        return Node("keyword", self.text(label), raw.start_byte, [value]) if label else value

    def on_variables(self, raw: Raw) -> Node:
        nodes = []
        for declarator in raw.named_children:
            if declarator.type == "variable_declarator" and declarator.child_count:
                name, at, parts = self.text(declarator.child(0)), declarator.start_byte, declarator.children
                nodes.append(Node("declare", name, at))
                nodes.append(
                    assign(name, at, self.convert(parts[-1]) if len(parts) > 2 else Node("other", "unset", at))
                )
        return Node("several", "", raw.start_byte, nodes)

    def on_property_declaration(self, raw: Raw) -> Node:
        """An assignment of its initial value, its getter's value or a cTrader parameter's default."""
        name, at = self.text(raw.child_by_field_name("name")), raw.start_byte
        values = []
        if given := raw.child_by_field_name("value"):
            values.append(self.on_inner(given) if given.type == "arrow_expression_clause" else self.convert(given))
        accessors = raw.child_by_field_name("accessors")
        for accessor in accessors.named_children if accessors else ():
            body = accessor.child_by_field_name("body")
            if body and self.text(accessor.child_by_field_name("name")) == "get":
                returned = self.children(body)
                only = returned[0] if len(returned) == 1 else Node("other", "", at, returned)
                values.append(only.kids[0] if only.kind == "return" and only.kids else only)
        for attributes in (child for child in raw.named_children if child.type == "attribute_list"):
            for attribute in attributes.named_children:
                for argument in attribute.named_children[-1].named_children if attribute.named_children else ():
                    if self.text(argument.child_by_field_name("name")) == "DefaultValue":
                        values.append(self.convert(argument.children[-1]))
        return assign(name, at, values[0] if values else Node("other", "unset", at))

    def on_method_declaration(self, raw: Raw) -> Node:
        at, listed, parameters = raw.start_byte, raw.child_by_field_name("parameters"), []
        for parameter in listed.named_children if listed else ():
            if parameter.type == "parameter":
                parts = parameter.children
                default = [self.convert(parts[-1])] if len(parts) > 2 and parts[-2].type == "=" else []
                parameters.append(Node("parameter", self.text(parameter.child_by_field_name("name")), at, default))
        given, name = raw.child_by_field_name("body"), raw.child_by_field_name("name")
        arrow = given and given.type == "arrow_expression_clause"
        body = block(at, [self.on_return_statement(given)]) if given and arrow else self.body(given)
        return Node("function", self.text(name), name.start_byte if name else at, [block(at, parameters), body])

    def on_class_declaration(self, raw: Raw) -> Node:
        at = raw.start_byte
        listed = [base for child in raw.named_children if child.type == "base_list" for base in child.named_children]
        bases = [Node("name", self.text(base).rpartition(".")[2], at) for base in listed]
        members = self.body(raw.child_by_field_name("body"))
        return Node("class", self.text(raw.child_by_field_name("name")), at, [block(at, bases), members])

    def on_foreach_statement(self, raw: Raw) -> Node:
        at, item = raw.start_byte, self.text(raw.child_by_field_name("left"))
        start = block(at, [Node("declare", item, at), assign(item, at, self.field(raw, "right"), "each")])
        return Node(
            "loop", "each", at, [start, Node("other", "", at), block(at), self.body(raw.child_by_field_name("body"))]
        )

    def on_try_statement(self, raw: Raw) -> Node:
        return Node("try", "", raw.start_byte, self.children(raw))

    def on_catch_clause(self, raw: Raw) -> Node:
        return Node("catch", "", raw.start_byte, [block(raw.start_byte), self.body(raw.child_by_field_name("body"))])
