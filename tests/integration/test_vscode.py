"""The VS Code extension: its manifest, and the built package in real VS Code."""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from dllint.base.version import __version__
from dllint.inputs.languages import CMAKE_LISTS, IR_SUFFIXES, SOURCE_SUFFIXES
from tests.helpers import COMMAND, ROOT, X86, environment, nest, run, tool

EXTENSION = Path("samples/editors/vscode")
MANIFEST = json.loads((ROOT / EXTENSION / "package.json").read_text())
TASKS = (ROOT / "samples/editors/tasks.json").read_text()
FAULTY = nest("i8 = dense<8> : vector<2xi32>")
PATIENCE = 30  # seconds
USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# The command palette would close whenever something else took the focus.
KEYS = [
    {"key": "F2", "command": "editor.action.showHover"},
    {"key": "F3", "command": "workbench.action.tasks.runTask", "args": "dllint"},
    {
        "key": "F4",
        "command": "workbench.action.files.newUntitledFile",
        "args": {"languageId": "mlir"},
    },
]
# Owns the language id and `.mlir`, as the official extension does. The other IR has no owner.
MLIR_EXTENSION = {
    "name": "mlir",
    "version": "1.0.0",
    "engines": {"vscode": "*"},
    "contributes": {"languages": [{"id": "mlir", "extensions": [".mlir"]}]},
}
# Activates the extension with stand-ins for VS Code, and prints the server's arguments.
START_SCRIPT = """
const Module = require("node:module"), load = Module._load, nothing = () => {};
const settings = { path: "true", allowPlugins: JSON.parse(process.argv[2]) };
const standIns = {
  vscode: {
    commands: { registerCommand: nothing },
    languages: { match: () => true },
    window: { createOutputChannel: nothing },
    workspace: {
      createFileSystemWatcher: nothing,
      getConfiguration: () => ({ get: (name) => settings[name] }),
      onDidChangeConfiguration: nothing,
      onDidOpenTextDocument: nothing,
      textDocuments: [{}],
    },
  },
  "vscode-languageclient/node": {
    LanguageClient: class {
      constructor(_, server) { console.log(JSON.stringify(server.args)); }
      start() {}
    },
  },
};
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);
require(process.argv[1]).activate({ subscriptions: [] });
"""


def test_the_patterns_cover_what_dllint_reads():
    names = []
    for pattern in MANIFEST["filePatterns"]:
        stem, suffixes = re.fullmatch(r"([^{]*)(?:\{(.*)\})?", pattern).groups("")
        names += [stem + suffix for suffix in suffixes.split(",")]
    expected = [f"**/*.{suffix}" for suffix in IR_SUFFIXES | SOURCE_SUFFIXES]
    assert sorted(names) == sorted([*expected, f"**/{CMAKE_LISTS}"])
    assert "languages" not in MANIFEST["contributes"]


def test_the_matcher_reads_the_sample_tasks_output(write, tmp_path):
    (task,) = json.loads(TASKS)["tasks"]
    (matcher,) = MANIFEST["contributes"]["problemMatchers"]
    assert task["problemMatcher"] == f"${matcher['name']}" == "$dllint"
    write("a b.mlir", FAULTY)
    pattern = matcher["pattern"]
    found = re.match(pattern["regexp"], run(*task["args"], cwd=tmp_path).stdout.splitlines()[0])
    fields = [found[pattern[name]] for name in ("file", "line", "column", "severity", "code")]
    column = str(FAULTY.index("dense") + 1)
    assert fields == ["a b.mlir", "1", column, "error", "version-mismatch"]
    assert found[pattern["message"]].endswith("wants vector<2xi64>")


@pytest.mark.parametrize("is_allowed", [False, True])
def test_only_the_user_can_allow_plugins(is_allowed):
    setting = MANIFEST["contributes"]["configuration"]["properties"]["dllint.allowPlugins"]
    assert (setting["default"], setting["scope"]) == (False, "machine")
    command = [tool("node"), "-e", START_SCRIPT, ROOT / EXTENSION, json.dumps(is_allowed)]
    started = json.loads(subprocess.check_output(command, timeout=PATIENCE))
    assert started == ["server", *["--allow-plugins"] * is_allowed]


def test_versions():
    assert MANIFEST["version"] == __version__
    for version in (MANIFEST["dependencies"] | MANIFEST["devDependencies"]).values():
        assert re.fullmatch(r"\d+\.\d+\.\d+", version)


@pytest.fixture(scope="module")
def tools():
    """Unlike `helpers.tool`, it skips in CI too, which has no time for these tests."""
    paths = {name: shutil.which(name) for name in ("code-server", "npm", "chromium")}
    if missing := [name for name, path in paths.items() if path is None]:
        pytest.skip(f"not installed: {', '.join(missing)}")
    pytest.importorskip("playwright", reason="the extra test-vscode is not installed")
    return paths


@pytest.fixture(scope="module")
def vsix(tools, tmp_path_factory):
    """Built by the documented command, in a copy that has no trace of an earlier build."""
    page = (ROOT / "docs/integrations.md").read_text(encoding="utf-8")
    (command,) = re.findall(r"```sh\n(npm .*)\n```", page)
    (built,) = re.findall(r"`code --install-extension (\S+)`", page)
    copy = tmp_path_factory.mktemp("build")
    traces = shutil.ignore_patterns("node_modules", "package-lock.json", "*.vsix")
    shutil.copytree(ROOT / EXTENSION, copy / EXTENSION, ignore=traces)
    subprocess.run(command, shell=True, cwd=copy, stdin=subprocess.DEVNULL, check=True, timeout=600)
    return copy / built


def write_script(path, command):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    path.chmod(0o755)


@pytest.fixture(scope="module")
def code_server(tools, vsix, tmp_path_factory):
    """The address and the password of a VS Code with the extension, and with dllint on PATH."""
    home, password = tmp_path_factory.mktemp("code"), secrets.token_hex()
    for name, content in {
        "data/User/settings.json": USER_SETTINGS,
        "data/User/keybindings.json": KEYS,
        "extensions/mlir/package.json": MLIR_EXTENSION,
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    write_script(home / "bin/dllint", COMMAND)
    # conda-forge's code-server is a script that needs the `node` beside it.
    folders = [str(home / "bin"), os.path.dirname(tools["code-server"]), os.environ["PATH"]]
    variables = environment(
        PATH=os.pathsep.join(folders),
        PASSWORD=password,
        VSCODE_CLI="1",  # or it takes PATH from a login shell
        EXTENSIONS_GALLERY="{}",
        **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home)),
    )
    for name in ("PORT", "CODE_SERVER_HOST", "HASHED_PASSWORD", "VSCODE_IPC_HOOK_CLI"):
        variables.pop(name, None)  # each would win over what is chosen here
    command = [tools["code-server"], "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions"]
    command += ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
    install = [*command, "--install-extension", vsix]
    subprocess.run(install, env=variables, check=True, timeout=PATIENCE)

    server = subprocess.Popen(
        [*command, "--bind-addr", "127.0.0.1:0", "--disable-proxy"],
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    watchdog = threading.Timer(PATIENCE, os.killpg, (server.pid, signal.SIGKILL))
    watchdog.start()
    matches = (re.search(r"listening on (http://127\.0\.0\.1:\d+)", each) for each in server.stdout)
    listening = next(filter(None, matches), None)
    watchdog.cancel()
    assert listening, "code-server did not start"
    threading.Thread(target=server.stdout.read, daemon=True).start()  # or its log fills the pipe
    yield listening[1], password
    os.killpg(server.pid, signal.SIGKILL)
    server.wait()


class Window:
    """VS Code in a browser tab, with a folder open."""

    def __init__(self, page, url):
        self.page, self.url = page, url

    def load(self):
        self.page.goto(self.url)
        self.see(".explorer-folders-view .monaco-list-row")
        self.see_counts(0, 0)

    def see(self, selector, text=None):
        found = self.page.locator(selector, has_text=text).filter(visible=True).first
        found.wait_for()
        return found

    def command(self, name):
        self.page.keyboard.press(next(each["key"] for each in KEYS if each["command"] == name))

    def open(self, name):
        self.see(".explorer-folders-view .monaco-list-row", name).dblclick()
        self.see(".tab.active", name)

    def see_counts(self, errors, warnings):
        self.see('[id="status.problems"]', re.compile(rf"^\s*{errors}\s+{warnings}\b"))

    def see_problem(self, text):
        self.see('[id="status.problems"]').click()
        return self.see(".markers-panel .monaco-list-row", text)


@pytest.fixture
def window(tools, code_server, tmp_path):
    from playwright.sync_api import sync_playwright

    address, password = code_server
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=tools["chromium"], args=[offline])
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        page.request.post(f"{address}/login", form={"password": password}, max_redirects=0)
        yield Window(page, f"{address}/?folder={tmp_path}")
        page.screenshot(path=tmp_path / "last-screen.png")
        browser.close()


def test_a_diagnostic_a_hover_and_a_quick_fix(window, write):
    write("a.mlir", FAULTY)
    window.load()
    window.open("a.mlir")
    window.see_counts(1, 0)
    window.see_problem("version-mismatch").dblclick()

    window.see(".monaco-editor .lightBulbWidget").click()
    window.see(".action-widget .monaco-list-row.focused")
    window.page.keyboard.press("Enter")
    window.see(".view-line", re.compile(r"dense<8>\s:\svector<2xi64>"))
    window.see_counts(0, 0)

    window.page.keyboard.press("ArrowLeft")  # from the end of the fix, into the entry
    window.command("editor.action.showHover")
    window.see(".monaco-hover", "ABI alignment 8 bits")


def test_other_kinds_of_file(window, write):
    layout = X86.replace("-i64:64", "-i64:63")
    files = {
        "a.fir": FAULTY,
        "B.CIR": FAULTY,
        "c.ll": f'target datalayout = "{layout}"\n',
        "d.cpp": f'void f() {{ module.setDataLayout("{layout}"); }}\n',
        CMAKE_LISTS: f'set(DATA_LAYOUT "{layout}")\n',
    }
    for name, text in files.items():
        write(name, text)
    window.load()
    for errors, name in enumerate(files, 1):
        window.open(name)
        window.see_counts(errors, 0)

    window.command("workbench.action.files.newUntitledFile")
    window.see('[id="status.editor.mode"]', "mlir")
    window.page.keyboard.insert_text(FAULTY)
    window.see_counts(len(files) + 1, 0)


def test_the_task_lists_closed_files_and_the_server_takes_over(window, write):
    write(".vscode/tasks.json", TASKS)
    write("a b.mlir", FAULTY)
    write("c.ll", (ROOT / "samples/bad/wrong-target.ll").read_text())
    window.load()
    window.open("a b.mlir")
    window.see_counts(1, 0)
    window.command("workbench.action.tasks.runTask")
    window.see_counts(1, 1)
    window.see_problem("triple-mismatch")

    window.open("c.ll")
    window.see(".markers-panel .monaco-list-row", "c.ll[Ln 3")  # a note, as related information
    window.see_counts(1, 1)


def test_install_messages_until_the_path_is_right(window, write, tmp_path):
    def set_path(path):
        write(".vscode/settings.json", json.dumps({"dllint.path": path}))

    hide_pygls = "import sys; sys.modules['pygls'] = None; from dllint.cli import run; run()"
    write_script(tmp_path / "bin/without-extra", [sys.executable, "-c", hide_pygls])
    write("a.mlir", FAULTY)
    advice = "In dllint's source folder, run pip install '.[lsp]'"
    set_path("bin/absent")
    window.load()
    window.open("a.mlir")
    window.see(".notification-toast", f'"bin/absent" was not found. {advice}')

    set_path("bin/without-extra")
    window.see(".notification-toast", f'"bin/without-extra" lacks the lsp extra. {advice}')
    set_path("dllint")
    window.see_counts(1, 0)

    set_path("bin/later")
    window.see_counts(0, 0)
    message = window.see(".notification-toast", '"bin/later" was not found')
    write_script(tmp_path / "bin/later", COMMAND)
    message.get_by_role("button", name="Retry").click()
    window.see_counts(1, 0)
