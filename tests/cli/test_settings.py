"""dllint.toml and [tool.dllint]."""

import json

import pytest

from dllint.settings.schema import SettingsTable
from tests.helpers import ROOT, nest, run

ERROR = nest("index = 0")


def found(cli, *arguments):
    diagnostics = json.loads(cli("--format", "json", *arguments)[1])["diagnostics"]
    return [(each["path"], each["rule"], each["severity"]) for each in diagnostics]


def test_found_upwards_and_outranked_by_flags(cli, write, monkeypatch):
    write("pyproject.toml", '[tool.dllint]\nmlir-version = 19\nignore = ["hazard"]\n')
    write("deep/pyproject.toml", '[project]\nname = "uses-dllint"\n')
    monkeypatch.chdir(write("deep/a.mlir", ERROR).parent)
    assert [rule for _, rule, _ in found(cli, ".")] == ["version-mismatch"]
    flags = ("--mlir-version", 22, "--extend-select", "invalid-width")
    assert [rule for _, rule, _ in found(cli, ".", *flags)] == ["invalid-width"]


def test_paths_and_severities(cli, write):
    write(
        "build/dllint.toml",
        'exclude = ["vendor/", "build/"]\nper-file-ignores = { "old/**" = ["hazard"] }\n'
        'severity = { invalid-width = "warning", hazard = "error" }\nfail-on = "error"\n',
    )
    for name in ("a.mlir", "vendor/b.mlir", "old/x/c.mlir"):
        write(f"build/{name}", ERROR)
    config = ("--config", "build/dllint.toml")
    assert found(cli, *config, "build") == [("build/a.mlir", "invalid-width", "warning")]
    assert cli(*config, "build")[0] == 0
    assert len(found(cli, *config, "build/vendor/b.mlir")) == 1
    assert cli(*config, "--force-exclude", "build/vendor/b.mlir")[:2] == (0, "")


def test_excluded_standard_input_passes_through(write, tmp_path):
    write("dllint.toml", 'exclude = ["vendor/"]')
    text = nest("index = 8, index = 8")
    done = run(
        "--fix",
        "--force-exclude",
        "--stdin-filename",
        "vendor/a.mlir",
        "-",
        stdin=text,
        cwd=tmp_path,
    )
    assert (done.returncode, done.stdout) == (0, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mlir_version = 21", "mlir_version: unknown setting; did you mean mlir-version?"),
        ('mlir-version = "21"', "mlir-version: expected an integer, found '21'"),
        ("mlir-version = 25", "expected a release from 16 to 24, found 25"),
        ('ignore = "syntax"', "ignore: expected a list"),
        ('ignore = ["sintax"]', "ignore: unknown rule or group 'sintax'; did you mean syntax?"),
        ('severity = { syntax = "info" }', "severity.syntax: expected 'warning' or 'error'"),
        (
            '[dialects.a]\nscope = ["a.b"]',
            "dialects.a.scope: unknown setting; did you mean scopes?",
        ),
        (
            '[dialects.a]\nspecs = ["#a.b"]',
            'dialects.a.specs: expected a name like "my_dialect.name"',
        ),
        ('[dialects.a]\nkeys.aloca_memory_space = "a.b"', "did you mean alloca_memory_space?"),
        ('exclude = ["!"]', "exclude: not a valid pattern"),
        ("ignore = [", "not valid TOML"),
    ],
)
def test_bad_settings(cli, write, text, message):
    write("dllint.toml", text)
    status, out, err = cli(".")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert "dllint.toml: " in err
    assert message in err


def test_a_declared_dialect(cli, monkeypatch):
    monkeypatch.chdir(ROOT / "samples/out-of-tree")
    assert found(cli, "good.mlir") == []
    assert [rule for _, rule, _ in found(cli, "bad.mlir")] == [
        "unexpected-value",
        "undeclared-key",
        "missing-key",
        "triple-mismatch",
        "nested-conflict",
        "ambiguous-key",
        "nested-conflict",
    ]
    out = cli(
        "query", "good.mlir", "alloca_memory_space", "index", "--at", "@core", "--format", "json"
    )[1]
    assert (json.loads(out)["properties"][0]["value"], json.loads(out)["types"][0]["bits"]) == (
        5,
        32,
    )
    monkeypatch.chdir(ROOT)
    assert found(cli, "samples/out-of-tree/bad.mlir") == []


@pytest.mark.parametrize(
    "outer",
    [
        "a.unit @u {BODY} {SPEC}",
        '"a.unit"() <{SPEC}> ({BODY}) : () -> ()',
        "%0 = a.unit(%x) attributes {SPEC} {BODY}",
    ],
)
def test_a_declared_scope_with_the_stock_spec(cli, write, outer):
    write("dllint.toml", '[dialects.a]\nscopes = ["a.unit"]')
    write(
        "a.mlir",
        outer.replace("SPEC", "dlti.dl_spec = #dlti.dl_spec<index = 8>").replace(
            "BODY", nest("index = 16")
        ),
    )
    assert [rule for _, rule, _ in found(cli, ".")] == ["nested-crash"]


def test_the_published_schema_is_current(matches_file):
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **SettingsTable.model_json_schema(),
    }
    matches_file("docs/dllint.schema.json", json.dumps(schema, indent=2) + "\n")


@pytest.mark.parametrize(
    "exclude", [["vendor/"], ["vendor/", "!vendor/keep.mlir"], ["*", "!*.fir"], ["vendor/*/"]]
)
def test_exclude_means_the_same_in_a_walk_and_for_named_files(cli, write, exclude):
    names = ["a.mlir", "vendor/b.mlir", "vendor/keep.mlir", "vendor/deep/c.fir"]
    write("dllint.toml", f"exclude = {exclude}")
    for name in names:
        write(name, ERROR)
    walked = found(cli, ".")
    assert walked == found(cli, "--force-exclude", *names)
    assert 0 < len(walked) < len(names)
