"""pyarrow's expressions, taken apart and translated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _core
from ._conditions import MIRRORED, Conditions, Inexact, Path, Sql, combine, negate, push_down

COMPARISONS = {"equal": "=", "not_equal": "<>", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}
TEXT_PLACES: dict[str, Any] = {"starts_with": "start", "ends_with": "end", "match_substring": "anywhere"}
MATCH_NULLS = 0  # Arrow's SetLookupOptions::MATCH.


class Column(NamedTuple):
    path: Path


class Value(NamedTuple):
    scalar: pa.Scalar


class Call(NamedTuple):
    function: str
    arguments: list[Column | Value | Call]
    options: pa.StructScalar | None = None


Node = Column | Value | Call


def parse(expression: pc.Expression) -> Node:
    """An expression shows its parts only when pickled: as an Arrow file whose metadata lists the tree in prefix order,
    and whose columns hold the values."""
    try:
        _, (serialized,) = expression.__reduce__()
        table = pa.ipc.open_file(serialized).read_all()
        # pyarrow would give the metadata as a dict, without the keys that repeat.
        items = iter(_core.schema_metadata(table.schema.__arrow_c_schema__()))
        return _parse_node(*next(items), items, table)
    except (pa.ArrowException, RecursionError) as error:
        raise Inexact from error


def _parse_node(key: str, text: str, items: Iterator[tuple[str, str]], table: pa.Table) -> Node:
    if key == "literal":
        return Value(table.column(int(text))[0])
    if key == "field_ref":
        return Column((text,))
    if key == "nested_field_ref":
        return Column([next(items)[1] for _ in range(int(text))])
    if key != "call":
        raise Inexact
    arguments, options = [], None
    while (item := next(items))[0] != "end":
        if item[0] == "options":
            options = table.column(int(item[1]))[0]
        else:
            arguments.append(_parse_node(*item, items, table))
    return Call(text, arguments, options)


def columns_in(node: Node) -> set[str]:
    if isinstance(node, Call):
        return {name for argument in node.arguments for name in columns_in(argument)}
    return {node.path[0]} if isinstance(node, Column) else set()


def translate(expression: pc.Expression, schema: pa.Schema) -> tuple[list[Sql], bool]:
    """Conditions that every wanted row meets, and whether only the wanted rows do."""
    try:
        terms = _operands(parse(expression), "and_kleene")
    except Inexact:
        return [], False
    conditions = Conditions(schema, nan_is_greatest=False)
    pushed, rest = push_down(terms, lambda term: _to_sql(term, conditions))
    return pushed, not rest


def _operands(node: Node, function: str) -> list[Node]:
    """Of a chain of calls, which would be too deep a filter if it were translated pair by pair."""
    if isinstance(node, Call) and node.function == function:
        return [operand for argument in node.arguments for operand in _operands(argument, function)]
    return [node]


def _to_sql(node: Node, conditions: Conditions) -> Sql:
    match node:
        case Column(path):
            return conditions.is_true(path)
        case Call("and_kleene" | "or_kleene" as function):
            parts = [_to_sql(operand, conditions) for operand in _operands(node, function)]
            return combine("AND" if function == "and_kleene" else "OR", parts)
        case Call("invert", [operand]):
            return negate(_to_sql(operand, conditions))
        case Call(function, [Column(path), Value(scalar)]) if function in COMPARISONS:
            return conditions.compare(path, COMPARISONS[function], scalar)
        case Call(function, [Value(scalar), Column(path)]) if function in COMPARISONS:
            return conditions.compare(path, MIRRORED[COMPARISONS[function]], scalar)
        case Call("is_valid", [Column(path)]):
            return negate(conditions.is_null(path))
        case Call("is_null", [Column(path)], options) if options is None or not options["nan_is_null"].as_py():
            return conditions.is_null(path)
        case Call("is_in", [Column(path)], options) if (
            options and options["null_matching_behavior"].as_py() == MATCH_NULLS
        ):
            # This is false for a null row, where SQL's is null.
            return combine("AND", [conditions.is_in(path, options["value_set"]), negate(conditions.is_null(path))])
        case Call("if_else", [Call("is_valid", [Column(path)]), then, Value(otherwise)]) if not otherwise.is_valid:
            # Which is how DuckDB spells SQL's IN.
            match then:
                case Call("is_in", [Column(same)], options) if options and same == path:
                    return conditions.is_in(path, options["value_set"])
        case Call(function, [Column(path)], options) if function in TEXT_PLACES and options:
            if not options["ignore_case"].as_py():
                return conditions.has_text(path, options["pattern"].as_py(), TEXT_PLACES[function])
    raise Inexact
