"""A project's own rules: consent, selection, output and failures."""

import json
import os

import pytest

import dllint
from tests.helpers import DMA_PLUGIN, dma, run

ALLOW = "--allow-plugins"
NAME = "npu/dma-alignment"
FOUND = f"a.mlir:3:3: warning: 16 bytes aligned to 4 [{NAME}]\n"
MARKING = "open(__file__ + '.ran', 'w').close()\n"
HEAD = "from dllint.plugin import *\n"
RULE = HEAD + "@rule('npu/x')\ndef check(scope):\n"


@pytest.fixture
def project(write):
    def make(settings="", plugin=DMA_PLUGIN, text=None):
        write("dllint.toml", f'plugins = ["tools/rules.py"]\n{settings}')
        write("a.mlir", text or dma(4))
        return write("tools/rules.py", plugin)

    return make


def test_a_plugin_runs_from_outside_the_checkout(project, tmp_path):
    project()
    done = run(ALLOW, "--format", "concise", "../a.mlir", cwd=tmp_path / "tools")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith(f"../{FOUND}../a.mlir:1:49: note: required here\n")
    assert [each.name for each in (tmp_path / "tools").iterdir()] == ["rules.py"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check", 2),
        ("check --exit-zero --select verifier", 2),
        (f"check --fix --select {NAME}", 2),
        (f"rule {NAME}", 2),
        ("rule", 0),
        ("query a.mlir i8", 0),
        ("show a.mlir", 0),
        ("diff a.mlir a.mlir", 0),
        ("convert --triple x86_64 --to spec", 0),
    ],
)
def test_no_code_runs_without_consent(command, status, project, cli):
    plugin = project(f'severity = {{"{NAME}" = "error"}}', MARKING + DMA_PLUGIN)
    found, _, err = cli(*command.split())
    assert (found, ALLOW in err and "tools/rules.py" in err) == (status, bool(status))
    assert not plugin.with_suffix(".py.ran").exists()
    assert cli(ALLOW)[0] == 1
    assert plugin.with_suffix(".py.ran").exists()


def test_settings_cannot_give_consent(project, cli):
    plugin = project("allow-plugins = true", MARKING + DMA_PLUGIN)
    status, _, err = cli("check")
    assert (status, "allow-plugins: unknown setting" in err) == (2, True)
    assert not plugin.with_suffix(".py.ran").exists()


def test_the_api(project, tmp_path):
    plugin = project(plugin=MARKING + DMA_PLUGIN)
    settings = dllint.load_settings(search_from=tmp_path)
    assert dllint.query(dma(4), ["i8"], settings=settings).types[0].size == 1
    for function, given in ((dllint.check_text, dma(4)), (dllint.check_paths, [tmp_path])):
        with pytest.raises(dllint.DllintError, match="allow_plugins=True"):
            function(given, settings=settings)
    assert not plugin.with_suffix(".py.ran").exists()
    settings = dllint.load_settings(search_from=tmp_path, allow_plugins=True)
    (found,) = dllint.check_text(dma(4), settings=settings)
    assert (found.rule, found.group) == (NAME, "plugin")
    assert dllint.check_text(dma(4)) == []


def test_two_projects_may_use_one_name(write):
    def settings(word):
        write(f"{word}/r.py", f"{RULE}    yield Finding(scope.location, '{word}')")
        config = write(f"{word}/dllint.toml", 'plugins = ["r.py"]')
        return dllint.load_settings(config, allow_plugins=True)

    both = [settings("one"), settings("two")]
    messages = [dllint.check_text("module {}", settings=each)[0].message for each in both]
    assert messages == ["one", "two"]


@pytest.mark.parametrize(
    ("settings", "flags", "severity"),
    [
        ("", "", "warning"),
        ("", f"--select {NAME}", "warning"),
        ("", "--select all", "warning"),
        ("", f"--ignore plugin --extend-select {NAME}", "warning"),
        (f'select = ["{NAME}"]\nseverity = {{"{NAME}" = "error"}}', "", "error"),
        ('severity = {plugin = "error"}', "", "error"),
        ("", "--select verifier", None),
        ("", f"--ignore {NAME}", None),
        ('ignore = ["plugin"]', "", None),
        (f'per-file-ignores = {{"a.*" = ["{NAME}"]}}', "", None),
    ],
)
def test_selection(settings, flags, severity, project, cli):
    project(settings)
    status, out, _ = cli(ALLOW, "--format", "concise", *flags.split())
    expected = FOUND.replace("warning", severity) if severity else ""
    assert (status, "".join(out.splitlines(keepends=True)[:1])) == (bool(severity), expected)


def test_a_misspelt_name_is_an_error(project, cli, write):
    project('ignore = ["npu/dma-alignmnt"]')
    status, _, err = cli(ALLOW)
    assert (status, "dllint.toml: ignore: " in err, f"mean {NAME}?" in err) == (2, True, True)
    write("dllint.toml", f'ignore = ["{NAME}"]')
    assert cli("check")[0] == 2


def test_suppression(project, cli, write):
    project('extend-select = ["unused-suppression"]', text=dma(4, f"// dllint: ignore[{NAME}]"))
    assert cli(ALLOW) == (0, "", "")
    write("a.mlir", dma(16, f"// dllint: ignore[{NAME}]"))
    assert f"there is no {NAME} finding to suppress" in cli(ALLOW)[1]


def test_baseline(project, cli, write):
    project()
    assert cli(ALLOW, "--write-baseline", "b.json")[0] == 0
    assert cli(ALLOW, "--baseline", "b.json") == (0, "", "The baseline hid 1 finding.\n")
    write("a.mlir", dma(16))
    assert "1 entry no longer matches" in cli(ALLOW, "--baseline", "b.json")[2]


@pytest.mark.parametrize("name", ["full", "concise", "json", "github", "gitlab", "sarif"])
def test_formats(name, project, cli):
    project(plugin="print('loading')\n" + DMA_PLUGIN)
    status, out, _ = cli(ALLOW, "--format", name)
    assert (status, NAME in out, "16 bytes aligned to 4" in out) == (1, True, True)
    assert "loading" not in out
    if name == "sarif":
        (rule,) = json.loads(out)["runs"][0]["tool"]["driver"]["rules"]
        assert rule["shortDescription"]["text"].startswith("A transfer is less aligned")


def test_its_page(project, cli):
    project()
    summary = "A transfer is less aligned than the chip needs."
    assert cli("rule", ALLOW, NAME)[1] == f"# {NAME} (plugin, warning)\n\n{summary}\n"
    assert cli("rule", ALLOW)[1].splitlines()[-1].split(None, 3) == [
        *(NAME, "plugin", "warning", summary)
    ]


def test_workers_run_it(project, write, tmp_path):
    slow = "    import os, time; time.sleep(0.003); yield Finding(scope.location, str(os.getpid()))"
    project(plugin=RULE + slow)
    for number in range(199):
        write(f"{number}.mlir", "module {}")
    lines = run(ALLOW, "--format", "concise", cwd=tmp_path).stdout.splitlines()
    assert len(lines) == 200
    if len(getattr(os, "sched_getaffinity", lambda _: ())(0)) > 1:
        assert len({line.split()[2] for line in lines}) > 1


def test_a_fix(project, cli, tmp_path):
    edits = "[Edit(first.location, ''), Edit(last.location, 'index = 16')]"
    body = (
        "    if len(scope.entries) == 2:\n        first, last = scope.entries\n"
        f"        yield Finding(first.location, 'old', fix=Fix('renew', {edits}))"
    )
    text = "module attributes {dlti.dl_spec = #dlti.dl_spec<%s>} {}"
    project(plugin=RULE + body, text=text % '"npu.old" = 1, index = 32')
    assert [cli(ALLOW, flag)[0] for flag in ("--fix", "--unsafe-fixes")] == [1, 0]
    assert (tmp_path / "a.mlir").read_text() == text % "index = 16"


@pytest.mark.parametrize(
    ("plugin", "line", "reason"),
    [
        (HEAD + "import no_such_module", 2, "the plugin raised ModuleNotFoundError"),
        (HEAD + "def (", 2, "SyntaxError"),
        ("raise SystemExit(0)", 1, "SystemExit"),
        (HEAD, 1, "defines no rule"),
        (HEAD + "@rule\ndef check(scope): pass", 2, "write @rule("),
        (HEAD + "@rule('a/b', ops='npu.dma')\ndef check(scope): pass", 2, "with lists"),
        (HEAD + "@rule('syntax')\ndef check(scope): pass", 2, "needs a name with a slash"),
        (HEAD + "@rule('a/b, c')\ndef check(scope): pass", 2, "needs a name with a slash"),
        (f"{RULE}    pass\n{RULE}    pass", 6, "npu/x is already defined at"),
        (HEAD + "@rule('a/b')\ndef check(): pass", 2, "takes 0 positional arguments"),
        (RULE + "    yield 1 / 0", 4, "the rule npu/x raised ZeroDivisionError"),
        (RULE + "    raise SystemExit(0)", 4, "SystemExit"),
        (RULE + "    check(scope)", 4, "RecursionError"),
        (RULE + "    scope.name = ''", 4, "cannot assign"),
        (RULE + "    pass\n    yield 'bad'", 5, "must yield dllint.plugin.Finding, not str"),
        (RULE + "    return ['bad']", 2, "must yield dllint.plugin.Finding, not str"),
        (RULE + "    yield Finding(scope, 'x')", 4, "Finding.location takes Location, not Scope"),
        (RULE + "    yield Finding(scope.location, 'x', notes=['y'])", 4, "takes Note, not str"),
        (RULE + "    yield Finding(scope.location, 'x', 3)", 4, "takes str | None, not int"),
        (
            RULE + "    at = scope.location\n"
            "    yield Finding(at, 'x', fix=Fix('y', [Edit(at, 'a'), Edit(at, 'b')]))",
            5,
            "overlap",
        ),
    ],
)
def test_a_faulty_plugin(plugin, line, reason, project, cli):
    path = project(plugin=plugin)
    status, _, err = cli(ALLOW)
    (message,) = err.splitlines()
    assert (status, f"{path}:{line}: " in message, reason in message) == (2, True, True), message
    assert "bug in dllint" not in message


def test_a_missing_plugin(project, cli):
    project().unlink()
    status, _, err = cli(ALLOW)
    assert (status, "rules.py: cannot read the plugin: No such file" in err) == (2, True)


def test_a_rule_that_raises_hides_no_other(project, cli):
    project(plugin=f"{DMA_PLUGIN}\n{RULE}    1 / 0")
    status, out, _ = cli(ALLOW, "--format", "concise")
    assert (status, out.startswith(FOUND)) == (2, True)


def test_no_plugin_module_is_imported_without_plugins(write):
    imports = run(write("a.mlir", dma(4)), env={"PYTHONVERBOSE": "1"}).stderr
    assert ("dllint.check.engine" in imports, "dllint.plugin" in imports) == (True, False)


CHILD = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'print(7); input()'])\n"


@pytest.mark.parametrize("flags", [["--fix", "-"], ["--pass-through"], ["--format", "json", "-"]])
def test_what_a_plugins_child_prints_goes_to_standard_error(flags, project, tmp_path):
    project(plugin=f"{CHILD}{RULE}    subprocess.run([sys.executable, '-c', 'print(8)'])\n")
    done = run(ALLOW, *flags, stdin=dma(16), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("7\n"), done.stderr.count("8\n")) == (0, 1, 1)
    assert json.loads(done.stdout)["files"] == 1 if "json" in flags else done.stdout == dma(16)


@pytest.mark.parametrize("ending", ["os._exit(0)", "sys.exit(0)", "os.execv('/bin/true', ['t'])"])
def test_a_plugin_that_ends_the_process_fails_the_run(ending, project, tmp_path):
    project(plugin=f"import os, sys\n{RULE}    {ending}\n")
    done = run(ALLOW, "a.mlir", cwd=tmp_path)
    assert (done.returncode, done.stderr.startswith("dllint: error: ")) == (2, True)


def test_a_fix_that_never_settles_is_not_written(project, cli, tmp_path):
    fix = "Fix('more', [Edit(scope.location, ' module')], safe=True)"
    project(plugin=f"{RULE}    yield Finding(scope.location, 'again', fix={fix})\n")
    status, _, err = cli(ALLOW, "--fix", "a.mlir")
    assert (status, "the fixes of npu/x never end" in err) == (2, True)
    assert (tmp_path / "a.mlir").read_text() == dma(4)
