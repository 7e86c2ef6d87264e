"""What keeps the code easy to extend: the rules' API, triggers, records and models."""

import ast
import inspect
import shutil

import pytest
from pydantic import model_validator

import dllint
import dllint.plugin
import dllint.rules
from dllint.facts import dlti
from dllint.schemas import models
from dllint.settings import rule_names
from tests.helpers import ROOT, check, dense, module, nest, rules, run
from tests.tools.update_tables import trigger_table

NEW_RULE = '''"""A module has a nickname."""
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.rules.hazard._nicknames import NAME
@rule("nickname", per="document", triggers=TRIGGERS)
def check(document):
    for scope in document.scopes:
        if attribute := scope.attribute(NAME):
            yield Finding(attribute.span, "a nickname")
'''


SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for folder in ("dllint", "rules")
    for path in (ROOT / folder).rglob("*.py")
}


def nodes(kind, outside=()):
    for path, tree in SOURCES.items():
        if not path.startswith(outside):
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def test_the_inside_of_an_op_is_used_only_in_ir():
    """The import contracts cannot see a member that is reached through an object."""
    inside = {"listing", "signature", "outlines", "is_inline"}
    uses = nodes(ast.Attribute, outside="dllint/ir/")
    assert [f"{path}: {node.attr}" for path, node in uses if node.attr in inside] == []


def test_no_class_name_is_defined_twice_but_for_the_public_records():
    homes = {}
    for path, node in nodes(ast.ClassDef):
        homes.setdefault(node.name.lstrip("_"), []).append(path)
    public = {*dllint.__all__, *dllint.plugin.__all__}
    assert {name: paths for name, paths in homes.items() if paths[1:] and name not in public} == {}


@pytest.mark.parametrize(
    "name",
    ["hazard/alloca_address_space", "program/mixed_index_width", "program/truncated_pointer"],
)
def test_these_rules_use_the_stable_names_alone(name):
    imports = [
        node for node in SOURCES[f"rules/{name}.py"].body if isinstance(node, ast.ImportFrom)
    ]
    assert {node.module for node in imports if "dllint" in node.module} == {"dllint.plugin"}


def test_the_trigger_table_is_current(matches_file):
    matches_file(rule_names.TRIGGER_TABLE, trigger_table())


@pytest.mark.parametrize("triggers", ["[]", '[NAME, "x"]'])
def test_a_new_rule_runs_and_its_helper_is_no_rule(triggers, tmp_path, write):
    for folder in ("dllint", "rules"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    write("rules/hazard/_nicknames.py", 'NAME = "acme.nickname"')
    write("rules/hazard/nickname.py", NEW_RULE.replace("TRIGGERS", triggers))
    done = run("--format", "concise", "-", stdin=module("acme.nickname = 1"), cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("<stdin>:1:20: warning: a nickname [nickname]\n", "")


def test_a_rule_that_cannot_fire_is_not_imported(write):
    imports = run(write("a.mlir", nest("index = 32")), env={"PYTHONVERBOSE": "1"}).stderr
    assert "dllint.rules.verifier.invalid_value" in imports
    assert "dllint.rules.verifier.invalid_device" not in imports


def test_a_model_validator_takes_effect(monkeypatch):
    class Even(models.ScalarAlignment):
        """the same number twice"""

        @model_validator(mode="after")
        def both_alike(self):
            if self.abi != self.preferred:
                raise ValueError
            return self

    monkeypatch.setattr(models, "ScalarAlignment", Even)
    (diagnostic,) = check(nest(f"f32 = {dense(32, 64)}"))
    assert diagnostic.message.endswith("but must be the same number twice")


def test_a_new_property_is_one_record(monkeypatch):
    record = dlti.Property("heap_space", range(22, 23), dlti.ValueKind.MEMORY_SPACE, None, "")
    monkeypatch.setitem(dlti.PROPERTIES, record.name, record)
    assert rules(nest('"dlti.heap_space" = 1')) == []
    assert rules(nest('"dlti.heap_space" = -1')) == ["unusable-value"]
    assert rules(nest('"dlti.heap_space" = 1'), mlir_version=21) == ["version-mismatch"]


def test_ignoring_a_cause_reveals_no_symptom():
    text = module(
        'llvm.target_triple = "x86_64"',
        'llvm.datalayout = "e-i64:64"',
        body="llvm.mlir.global external @g() : !llvm.struct<(i8, i64)>",
    )
    assert rules(text) == ["misspelled-name"]
    assert rules(text, ignore=["misspelled-name"]) == []


def test_the_public_api(matches_file):
    """Names, arguments and fields may be added to the snapshot, and never taken out of it."""
    lines = []
    for name in sorted(set(dllint.__all__) - {"__version__", "DllintError"}):
        parameters = inspect.signature(getattr(dllint, name)).parameters.values()
        shown = (
            f"{'*' if each.kind is each.KEYWORD_ONLY else ''}{each.name}" for each in parameters
        )
        lines.append(f"{name}({', '.join(shown)})\n")
    matches_file("tests/unit/snapshots/api.txt", "".join(lines))
