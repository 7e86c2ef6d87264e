"""Loads a grammar's LALR tables, which ship with the package: building them takes as long as a run.

`python -m tests.tools.update_tables` writes NAME.json from NAME.lark.
"""

import json
import os
from collections.abc import Iterator
from typing import Any

import lark
import lark.lexer

FOLDER = os.path.dirname(__file__)


class FedTokens(lark.lexer.Lexer):
    """Stands in for Lark's own lexer: the caller feeds the tokens."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *arguments: Any) -> Iterator[lark.Token]:
        return iter(())


def load_parser(name: str, transformer: object) -> lark.Lark:
    """Return a parser from the saved tables of a grammar, which is quicker than building one."""
    with open(os.path.join(FOLDER, f"{name}.json"), encoding="utf-8") as file:
        saved = json.load(file, object_pairs_hook=_with_integer_keys)
    saved["data"]["options"] |= {"transformer": transformer, "lexer": FedTokens}
    saved["data"]["parser"]["lexer_conf"]["lexer_type"] = FedTokens
    parser: lark.Lark = lark.Lark.load(saved)
    return parser


def _with_integer_keys(pairs: list[tuple[str, Any]]) -> dict[str | int, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in pairs}
