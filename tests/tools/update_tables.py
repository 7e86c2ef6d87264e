"""Regenerates the parser's tables and the rules' triggers: python -m tests.tools.update_tables"""

import hashlib
import json
import pickle
from io import BytesIO
from pathlib import Path

import lark

from dllint.check import registry
from dllint.settings import rule_names
from dllint.syntax.lalr import FOLDER, FedTokens

GRAMMARS = sorted(Path(FOLDER).glob("*.lark"))


def digest(grammar):
    return hashlib.sha256(grammar.read_text().encode()).hexdigest()


def trigger_table():
    rows = ([rule.name, *map(bytes.decode, rule.triggers)] for rule in registry.load_all())
    return "".join("\t".join(row) + "\n" for row in rows)


def main():
    Path(rule_names.TRIGGER_TABLE).write_text(trigger_table())
    for grammar in GRAMMARS:
        # Lark numbers its states differently on each run, so current tables are left alone.
        path = grammar.with_suffix(".json")
        if path.exists() and json.loads(path.read_text())["grammar"] == digest(grammar):
            continue
        saved = BytesIO()
        lark.Lark(grammar.read_text(), parser="lalr", lexer=FedTokens).save(saved)
        tables = {"grammar": digest(grammar), **pickle.loads(saved.getvalue())}
        text = json.dumps(tables, separators=(",", ":"), default=lambda lexer: None)
        path.write_text(f"{text}\n")


if __name__ == "__main__":
    main()
