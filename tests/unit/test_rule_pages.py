"""Each rule's page is complete, and its examples do what it says."""

import re

import pytest

from dllint.check import registry
from dllint.settings import rule_names
from tests.helpers import EXAMPLE_FLAGS, check

each_rule = pytest.mark.parametrize("rule", registry.load_all(), ids=rule_names.groups())


def flags(rule):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in EXAMPLE_FLAGS.get(rule.name, {}).items()
    ]


@each_rule
def test_headings(rule):
    headings = re.findall(r"(?m)^## (.*)", rule.page)
    assert headings == ["What it finds", "What MLIR does", "Example", "Use instead"]


def findings(rule, text):
    own_flags = EXAMPLE_FLAGS.get(rule.name, {})
    return check(text, rule.example_name, extend_select=[rule.name], **own_flags)


@each_rule
def test_bad_example_gives_this_finding_alone(rule):
    (diagnostic,) = findings(rule, rule.examples()[0])
    assert diagnostic.rule == rule.name
    assert diagnostic.end.offset > diagnostic.start.offset


@each_rule
def test_corrected_example_is_clean(rule):
    assert findings(rule, rule.examples()[1]) == []


@each_rule
def test_any_fix_cures_the_bad_example(rule, cli, write):
    path = write(rule.example_name, rule.examples()[0])
    (diagnostic,) = findings(rule, rule.examples()[0])
    status, _, _ = cli("--unsafe-fixes", "--extend-select", rule.name, *flags(rule), path)
    assert status == (0 if diagnostic.fix else 1)


@each_rule
def test_whole_output(rule, cli, write, matches_file):
    """With the JSON too, since it shows where each span ends and what each fix writes."""
    write(rule.example_name, rule.examples()[0])
    runs = (
        cli("--select", rule.name, *flags(rule), "--format", name, rule.example_name)
        for name in ("full", "json")
    )
    matches_file(f"tests/unit/snapshots/{rule.name}.txt", "\n".join(out for _, out, _ in runs))


def test_the_reference_is_current(matches_file):
    lines = [
        "# Rules\n",
        "<!-- Generated from the docstrings in rules/. To update: DLLINT_TEST_UPDATE=1 "
        "pytest -->\n",
        "`dllint rule NAME` prints the same pages. The groups are:\n",
        "- **verifier**: the chosen MLIR release rejects the file or crashes on it.",
        "- **hazard**: MLIR accepts the file, then crashes, ignores a setting or gives wrong code.",
        "- **program**: the code contradicts its own layout. These report only what is certain from"
        " constants, and skip lit tests that never run their code.",
        "- **link**: the modules of a [program](linking.md) disagree. These run only under `--link`"
        " or `[[programs]]`. In their examples, `// -----` parts two modules.",
        "- **pedantic**: tidiness. Off by default.\n",
        "| Rule | Group | Severity | Finds |\n|---|---|---|---|",
    ]
    every = registry.load_all()
    lines += [f"| [{r.name}](#{r.name}) | {r.group} | {r.severity} | {r.summary} |" for r in every]
    lines += [f"\n## {rule.name}\n\n" + rule.page.replace("\n## ", "\n### ") for rule in every]
    matches_file("docs/rules.md", "\n".join(lines) + "\n")
