"""Sorts the questions of `dllint query` into types and properties, and answers them."""

import re
from collections.abc import Iterable

from dllint.model.scopes import Scope
from dllint.queries.answers import Answers
from dllint.queries.origins import line_of
from dllint.queries.properties import about_property
from dllint.queries.types import WITHOUT_PREFIX, TypeOracle

_TYPE_START = rf"[!(]|([su]?i\d+|index|none|b?f\d\w*|tf32)$|\w+\s*<|{WITHOUT_PREFIX}"


def answer(scope: Scope, questions: Iterable[str]) -> Answers:
    oracle = TypeOracle(scope)
    types, properties = [], []
    for question in questions:
        if re.match(_TYPE_START, question.strip()):
            types.append(oracle.about_type(question))
        else:
            properties.append(about_property(oracle, question))
    layout = None if oracle.llvm_layout is None else str(oracle.llvm_layout)
    line = line_of(scope.unit, scope.span)
    return Answers(scope.label, line, layout, tuple(types), tuple(properties))
