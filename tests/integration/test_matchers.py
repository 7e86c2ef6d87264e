"""Each shipped problem matcher, in its real engine, on real output."""

import json
import os
import re
import shlex
import subprocess

import pytest

from tests.helpers import COMMAND, ROOT, environment, run, tool

SOURCE = """\
module attributes {dlti.dl_spec = #dlti.dl_spec<"a.k:1:2: error: x [y]" = 1>} {
\tmodule attributes {dlti.dl_spec = #dlti.dl_spec<"a.k:1:2: error: x [y]" = 2,
\t\t"endianness" = "big">} {}
}
"""
EXPECTED = [
    (2, 50, "error"),
    (1, 49, "note"),
    (1, 1, "note"),
    (3, 3, "warning"),
    (1, 1, "note"),
]
PLAIN_SOURCE = SOURCE.replace(":1:2: error: x [y]", "")
NODE_SCRIPT = """
const [pattern, lines] = JSON.parse(require("fs").readFileSync(0, "utf8"));
const matches = lines.map((line) => new RegExp(pattern.regexp).exec(line)).filter(Boolean);
const fields = ["file", "line", "column", "severity", "code"];
const rows = matches.map((match) => fields.map((name) => match[pattern[name]] ?? null));
console.log(JSON.stringify(rows));
"""


def matched_in_node(pattern, path):
    lines = run(
        "--format", "concise", "--stdin-filename", path, "-", stdin=SOURCE
    ).stdout.splitlines()
    command = [tool("node"), "-e", NODE_SCRIPT]
    done = subprocess.run(
        command, input=json.dumps([pattern, lines]), capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize("path", ["a.mlir", "my dir/a b.mlir", "C:\\Users\\a b\\c.mlir"])
def test_regular_expressions(path):
    codes = {"error": "nested-conflict", "warning": "misspelled-name", "note": None}
    expected = [
        [path, str(line), str(column), kind, codes[kind]] for line, column, kind in EXPECTED
    ]
    extension = json.loads((ROOT / "samples/editors/vscode/package.json").read_text())
    (vs_code,) = extension["contributes"]["problemMatchers"]
    assert matched_in_node(vs_code["pattern"], path) == expected
    github = json.loads((ROOT / "samples/ci/github-matcher.json").read_text())
    (pattern,) = github["problemMatcher"][0]["pattern"]
    assert matched_in_node(pattern, path) == [row for row in expected if row[3] != "note"]


def test_a_plugins_rule_has_its_code():
    line = "a.mlir:1:2: warning: too small [npu/dma_size.2]"
    extension = json.loads((ROOT / "samples/editors/vscode/package.json").read_text())
    github = json.loads((ROOT / "samples/ci/github-matcher.json").read_text())
    vs_code = extension["contributes"]["problemMatchers"][0]["pattern"]
    for pattern in (vs_code, *github["problemMatcher"][0]["pattern"]):
        assert re.match(pattern["regexp"], line)[pattern["code"]] == "npu/dma_size.2"


@pytest.fixture
def editor(write, tmp_path):
    """Runs an editor in a folder with a faulty file, and with dllint on PATH."""
    write("my dir/a b.mlir", PLAIN_SOURCE)
    write("bin/dllint", f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n').chmod(0o755)
    variables = environment(
        PATH=f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", SHELL="/bin/sh"
    )

    def run_editor(name, *arguments):
        command = [tool(name), *arguments]
        subprocess.run(
            command,
            cwd=tmp_path,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
        return json.loads((tmp_path / "found.json").read_text())

    return run_editor


def test_vim(editor, write):
    write("vim/compiler/dllint.vim", (ROOT / "samples/editors/dllint.vim").read_text())
    rows = "map(getqflist(), {_, e -> [bufname(e.bufnr), e.lnum, e.col, e.type, e.valid]})"
    commands = [
        "set rtp+=vim",
        "compiler dllint",
        "silent make! %:S",
        f"call writefile([json_encode({rows})], 'found.json')",
        "qall!",
    ]
    found = editor(
        "vim",
        "-Nes",
        "-u",
        "NONE",
        "-i",
        "NONE",
        *(f"+{each}" for each in commands),
        "my dir/a b.mlir",
    )
    assert found == [
        ["my dir/a b.mlir", line, column, kind[0], 1] for line, column, kind in EXPECTED
    ]


EMACS_SCRIPT = """
(require 'json)
(find-file "my dir/a b.mlir")
(let ((buffer (dllint)) found)
  (while (get-buffer-process buffer) (accept-process-output nil 0.1))
  (with-current-buffer buffer
    (goto-char (point-min))
    (while (ignore-errors (compilation-next-error 1) t)
      (let ((kind (compilation--message->type (get-text-property (point) 'compilation-message))))
        (save-excursion
          (save-window-excursion
            (compile-goto-error)
            (with-current-buffer "a b.mlir"
              (push (vector (line-number-at-pos) (1+ (- (point) (line-beginning-position))) kind)
                    found)))))))
  (write-region (json-encode (vconcat (nreverse found))) nil "../found.json"))
"""


def test_emacs(editor, write):
    script = write(
        "test.el",
        "(setq compilation-skip-threshold 0 compilation-skip-to-next-location nil)" + EMACS_SCRIPT,
    )
    found = editor("emacs", "--batch", "-Q", "-l", ROOT / "samples/editors/dllint.el", "-l", script)
    kinds = {"note": 0, "warning": 1, "error": 2}
    assert found == [[line, column, kinds[kind]] for line, column, kind in EXPECTED]
