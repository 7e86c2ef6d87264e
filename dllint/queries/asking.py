"""Sorts the questions of `dllint query` into types and properties, and answers them."""

from collections.abc import Iterable

from dllint.layout.scopes import Scope
from dllint.queries.answers import Answers
from dllint.queries.origins import line_of
from dllint.queries.properties import about_property
from dllint.queries.type_names import names_a_type
from dllint.queries.types import TypeOracle


def answer(scope: Scope, questions: Iterable[str]) -> Answers:
    oracle = TypeOracle(scope)
    types, properties = [], []
    for question in questions:
        if names_a_type(scope, question.strip()):
            types.append(oracle.about_type(question))
        else:
            properties.append(about_property(oracle, question))
    layout = None if oracle.llvm_layout is None else str(oracle.llvm_layout)
    line = line_of(scope.unit, scope.span)
    return Answers(scope.label, line, layout, tuple(types), tuple(properties), scope.last_pass)
