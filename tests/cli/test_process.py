"""dllint as a process: limits, locales, terminals and start-up."""

import os
import re
import select
import subprocess
import sys

import pytest

from dllint.base import limits
from dllint.check import runner
from dllint.cli import progress
from tests.helpers import (
    COMMAND,
    LINUX,
    dense,
    environment,
    module,
    nest,
    run,
    settings,
    spec,
    using,
)

resource = pytest.importorskip("resource", reason="these tests need a POSIX system")
ERROR = nest("index = 0")


def capped():
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def doubled(first, pair):
    sigil = first[0]
    lines = [f"{sigil}a{n + 1} = {pair.replace('X', f'{sigil}a{n}')}" for n in range(100)]
    return "\n".join([first, *lines, ""])


PAST_A_LIMIT = {
    "attribute size": lambda: nest(f'"a.k" = [{"1, " * limits.bound("attribute size")}1]'),
    "attribute nesting": lambda: nest(f'"a.k" = {"[" * 10**5}{"]" * 10**5}'),
    "op nesting": lambda: "module {" * 10**5 + ERROR + "}" * 10**5,
    "inherited entries": lambda: module(
        spec(", ".join(f'"a.k{n}" = 1' for n in range(1000))), body=nest("") * 1000
    ),
    "number length": lambda: nest(f"index = {'9' * 10**6}"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_limits(write, name):
    done = run(write("a.mlir", PAST_A_LIMIT[name]()), preexec_fn=capped)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert f"{name} limit" in done.stderr


def test_the_file_size_limit(write):
    path = write("a.mlir", "")
    os.truncate(path, limits.bound("file size") + 1)
    assert "file size limit" in run(path, preexec_fn=capped).stderr


def test_just_within_the_limits(write):
    depth = limits.bound("attribute nesting") - 4
    inner = nest(f'"a.k" = {"[" * depth}{"]" * depth}, index = 0')
    levels = limits.bound("op nesting") - 1
    path = write("a.mlir", "module {" * levels + inner + "}" * levels)
    assert run(path, preexec_fn=capped).returncode == 1
    assert run("show", "--format", "json", path, preexec_fn=capped).returncode == 0


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (doubled("#a0 = [1]", "[X, X]") + nest('"a.k" = #a100', '"a.k" = [#a99, #a99]'), 0),
        (doubled("#a0 = [1]", "[X, X]") + nest('"a.k" = #a100', '"a.k" = #a99'), 1),
        (
            doubled("!a0 = i64", "!llvm.struct<(X, i8, X)>")
            + module('llvm.target_triple = "x86_64"', body="a.b !a100"),
            1,
        ),
        (nest("i8 = dense<8> : tensor<100000000000xi64>"), 1),
    ],
    ids=["equal", "conflicting", "struct", "splat"],
)
def test_nothing_is_expanded(write, text, status):
    done = run(write("a.mlir", text), preexec_fn=capped)
    assert (done.returncode, done.stderr) == (status, "")
    assert len(done.stdout) < 3000


def test_any_locale(write):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run(write("a.mlir", nest('"dlti.é" = 1')), env=ascii_only)
    assert (done.returncode, done.stderr) == (1, "")
    assert '"dlti.é"' in done.stdout


@pytest.mark.parametrize(("text", "is_heavy"), [("module {}", False), (ERROR, True)])
def test_heavy_imports_wait_until_needed(write, text, is_heavy):
    path = write("a.mlir", text)
    imports = run(path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert ("lark" in imports, "pydantic" in imports) == (is_heavy, is_heavy)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gets several processes")
def test_a_slow_run_is_handed_over_to_processes_and_keeps_its_order(write, monkeypatch):
    class Signing(runner.Job):
        def run(self, path):
            result = super().run(path)
            result.process = os.getpid()
            return result

    monkeypatch.setattr(runner, "_SECONDS_WORTH_SHARING", 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    paths = [str(write(f"{n}.mlir", nest(f"index = -{n + 1}"))) for n in range(120)]
    job = Signing(settings())
    results = list(runner.run_all(job, paths))
    assert [each.process == os.getpid() for each in results] == [True] * 20 + [False] * 100
    assert [each.diagnostics for each in results] == [job.run(path).diagnostics for path in paths]


GROWTH_PROBE = """
import resource, dllint
from dllint.base.cache import Cache
from dllint.check.results import check_data

cache, peaks = Cache(), []
for number in range(3000):
    text = TEXT.replace("NUMBER", str(number + 1))
    CALL
    if number in (299, 2999):
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print(peaks[1] - peaks[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it counts in Linux's kilobytes")
@pytest.mark.parametrize(
    "call",
    ["dllint.check_text(text)", "with cache: check_data(text.encode(), '', dllint.Settings())"],
    ids=["api", "server"],
)
def test_a_long_lived_process_does_not_grow(call):
    entries = f"index = NUMBER, !llvm.ptr<NUMBER> = {dense(64, 64, 64)}, i64 = {dense(64)}"
    text = module(LINUX, spec(entries), body=using("i64, array<NUMBER x i64>"))
    probe = GROWTH_PROBE.replace("CALL", call).replace("TEXT", repr(text))
    growth = subprocess.check_output([sys.executable, "-c", probe], env=environment())
    assert int(growth) * 1024 < 10**7


def test_progress_shows_on_a_terminal_only(cli, write, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BEFORE_PROGRESS", 0)
    write("a.mlir", "module {}")
    assert cli(".")[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    write("b.mlir", "module {}")
    assert re.fullmatch(r"(\r\x1b\[KChecked \d of 2 files \(.*? s\))+\r\x1b\[K", cli(".")[2])


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_progress_shows_before_one_file_is_done():
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*COMMAND, "-"], env=environment(), **streams) as process:
        shown = os.read(ours, 4096) if select.select([ours], [], [], 60)[0] else b""
        process.communicate(ERROR.encode())
    assert shown.startswith(b"\r\x1b[KChecking (")
    while b"error" not in shown:
        shown += os.read(ours, 4096)
    assert re.match(rb"(\r\x1b\[KChecking \(.*? s\))+\r\x1b\[K[^\r]*error", shown)
    os.close(ours), os.close(theirs)


@pytest.mark.parametrize(("variables", "has_color"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_color_on_a_terminal(cli, write, monkeypatch, variables, has_color):
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert ("\x1b[" in cli(write("a.mlir", ERROR))[1]) == has_color
