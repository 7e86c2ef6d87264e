"""The language server, under a real client."""

import json
import re
from random import Random

import pytest
import pytest_lsp
from lsprotocol import types as lsp

from dllint import load_settings
from dllint.server import buffer, edits
from dllint.server.protocol import create_server
from tests.cli.test_link import CALLEE, CALLER
from tests.helpers import (
    COMMAND,
    DMA_PLUGIN,
    case_count,
    check,
    dma,
    environment,
    module,
    nest,
    run,
    settings,
    spec,
)

PUBLISH = lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
CONFIG = pytest_lsp.ClientServerConfig([*COMMAND, "server"], server_env=environment())


@pytest_lsp.fixture(config=CONFIG)
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


class Editor:
    """One open file. Positions are in UTF-16 units, as the protocol has them by default."""

    def __init__(self, client, path):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), None, 0
        self.document = lsp.TextDocumentIdentifier(self.uri)

    async def type(self, text):
        if self.text is None:
            item = lsp.TextDocumentItem(self.uri, "mlir", 0, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            self.version += 1
            document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                lsp.DidChangeTextDocumentParams(document, [change])
            )
        self.text = text
        await self.client.wait_for_notification(PUBLISH)
        return list(self.client.diagnostics[self.uri])

    def replace(self, *changes):
        """Each is a start, an end and a text, in terms of what the one before it left."""
        sent = []
        for start, end, text in changes:
            replaced = lsp.Range(self.position(start), self.position(end))
            sent.append(lsp.TextDocumentContentChangePartial(replaced, text))
            self.text = self.text[:start] + text + self.text[end:]
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, sent))

    async def published(self):
        """The next diagnostics of the newest version."""
        while (found := await self.client.wait_for_notification(PUBLISH)).version != self.version:
            pass
        return [(each.code, each.range.start) for each in found.diagnostics]

    def checked(self):
        """The same, as `check` has them."""
        data = self.text.encode()

        def position(end):
            return self.position(len(data[: end.offset].decode()))

        found = check(self.text)
        return [(each.rule, position(each.start)) for each in found]

    def position(self, index):
        *above, line = re.split(r"\r\n?|\n", self.text[:index])
        return lsp.Position(len(above), len(line.encode("utf-16-le")) // 2)

    def index(self, position):
        return next(
            index for index in range(len(self.text) + 1) if self.position(index) == position
        )

    def at(self, text):
        return self.position(self.text.rindex(text))

    async def hover(self, text):
        found = await self.client.text_document_hover_async(
            lsp.HoverParams(self.document, self.at(text))
        )
        return found and found.contents.value

    async def complete(self, index):
        return await self.client.text_document_completion_async(
            lsp.CompletionParams(self.document, self.position(index))
        )

    async def actions(self, diagnostic, only=None):
        parameters = lsp.CodeActionParams(
            self.document, diagnostic.range, lsp.CodeActionContext([diagnostic], only)
        )
        return await self.client.text_document_code_action_async(parameters)

    async def apply(self, edits):
        text = self.text
        for edit in reversed(edits):
            text = (
                text[: self.index(edit.range.start)]
                + edit.new_text
                + text[self.index(edit.range.end) :]
            )
        return await self.type(text)


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, tmp_path / "my file.mlir")


async def test_diagnostics_follow_edits(editor):
    (conflict,) = await editor.type(nest('"a.😀" = 0, "a.k" = 1', '"a.😀" = 0, "a.k" = 2'))
    assert (conflict.code, conflict.range.start) == ("nested-conflict", editor.at('"a.k" = 2'))
    assert conflict.related_information[0].location.range.start == editor.at('"a.k" = 1')
    assert await editor.type(editor.text.replace("= 2", "= 1")) == []


async def test_a_fix_and_a_suppression(editor):
    faulty = nest('"a.😀" = 0, i8 = dense<8> : vector<2xi32>')
    fix, ignore = await editor.actions(*await editor.type(faulty))
    assert await editor.apply(fix.edit.changes[editor.uri]) == []
    assert editor.text == faulty.replace("xi32", "xi64")
    await editor.type(faulty)
    assert await editor.apply(ignore.edit.changes[editor.uri]) == []
    assert editor.text == f"// dllint: ignore[version-mismatch]\n{faulty}"


async def test_hover(editor):
    body = 'acme.op "😀" : !llvm.struct<(i8, ptr)>, vector<4xi16> // i64'
    entries = (
        "i8 = dense<8> : vector<2xi64>, i32 = dense<[16, 32]> : vector<2xi64>, "
        '"dlti.stack_alignment" = 64'
    )
    await editor.type(module(spec(entries), body=body))
    assert "4 bytes (32 bits), ABI alignment 2" in await editor.hover("i32 =")
    assert "alignment of the stack" in await editor.hover("stack_")
    assert "16 bytes" in await editor.hover("struct<")
    assert "index width 64" in await editor.hover("ptr)")
    assert "decided by i32" in await editor.hover("i16>")
    assert [await editor.hover(text) for text in ("acme", "i64", "😀")] == [None] * 3


async def test_settings_and_completion(editor, write):
    write("dllint.toml", 'mlir-version = 17\nignore = ["invalid-width"]')
    assert await editor.type(nest("#dlti.dl_entry<index, 0>")) == []
    await editor.type('module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<"dlti.e')
    items = await editor.complete(len(editor.text))
    assert [item.label for item in items] == [
        "dlti.endianness",
        "dlti.alloca_memory_space",
        "dlti.stack_alignment",
    ]
    await editor.apply([items[0].text_edit])
    assert editor.text.endswith('<"dlti.endianness"')
    await editor.type(editor.text + ', "')
    assert [item.label for item in await editor.complete(len(editor.text))] == ["little", "big"]


async def test_a_finding_between_members_shows_in_both(client, write):
    write("dllint.toml", '[[programs]]\npaths = ["*.ll"]')
    paths = write("caller.ll", CALLER), write("callee.ll", CALLEE)
    caller, callee = (Editor(client, path) for path in paths)
    for editor, text, other in ((caller, CALLER, callee), (callee, CALLEE, caller)):
        (found,) = await editor.type(text)
        assert found.code == "link-struct-mismatch"
        assert other.uri in [each.location.uri for each in found.related_information]
    assert found.range.start == callee.at("%s = type")
    assert not await callee.actions(found)

    paths[1].write_text(CALLEE.replace("i32, i64, i32", "i32, i32, i64"))
    client.text_document_did_save(lsp.DidSaveTextDocumentParams(callee.document))
    while client.diagnostics[caller.uri]:
        await client.wait_for_notification(PUBLISH)


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)])
def test_a_note_in_another_file_has_the_clients_columns(write, encoding, width):
    config = write("dllint.toml", '[[programs]]\npaths = ["*.ll"]')
    paths = [
        write("definition.ll", "/* 😀 */ @g = global i32 0\n"),
        write("use.ll", "/* 😀 */ @g = external global i64\n"),
    ]
    columns = []
    for path in paths:
        opened = buffer.Buffer(
            path.as_uri(), str(path), path.read_bytes(), load_settings(config), encoding
        )
        assert opened.check() == []
        (found,) = opened.published
        (note,) = (n for n in found.related_information if n.location.uri != path.as_uri())
        columns.append((found.range.start.character, note.location.range.start.character))
    assert columns[0] == columns[1][::-1]
    assert min(columns[0]) >= len("/*  */ ") + width


async def test_bad_settings_are_shown(editor, write):
    write("dllint.toml", "ignoer = []")
    assert len(await editor.type(nest("index = 0"))) == 1
    assert "did you mean ignore?" in editor.client.messages[0].message


async def test_half_typed_text(editor):
    text = nest('i8 = dense<8> : vector<2xi64>, "dlti.endianness" = "big"', "index = 32")
    for length in range(1, len(text), 3):
        diagnostics = await editor.type(text[:length])
        assert all(diagnostic.code for diagnostic in diagnostics)
        await editor.hover(editor.text[-1])
        await editor.complete(length)
    assert await editor.type(text) == []


def test_a_session_ends_cleanly():
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    done = run(
        "server", stdin="".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert '"hoverProvider"' in done.stdout


async def test_only_the_newest_of_queued_edits_is_checked(client, tmp_path):
    editor, slow = Editor(client, tmp_path / "a.mlir"), nest("index = 32") * 300
    await editor.type(slow)
    for version in range(1, 21):  # sent with no pause, as when a key is held down
        document = lsp.VersionedTextDocumentIdentifier(version, editor.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(slow + nest(f"index = -{version}"))
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
    published = []
    while 20 not in published:
        message = await client.wait_for_notification(PUBLISH)
        published.append(message.version)
    assert len(published) < 10
    assert "width -20" in client.diagnostics[editor.uri][0].message


async def test_a_declared_target(client, tmp_path, write):
    write("dllint.toml", '[[targets]]\npaths = ["*.mlir"]\ntriple = "x86_64-linux"')
    (diagnostic,) = await Editor(client, tmp_path / "a.mlir").type(module('llvm.data_layout = "E"'))
    assert diagnostic.code == "triple-mismatch"


async def test_only_the_kinds_of_action_that_are_asked_for(editor):
    (found,) = await editor.type(nest("index = 8, index = 8"))
    asked = [None, ["quickfix"], ["source.organizeImports"], ["refactor", "quickfix.other"]]
    assert [len(await editor.actions(found, only)) for only in asked] == [2, 2, 0, 0]


@pytest_lsp.fixture(config=CONFIG)
async def neovim(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("neovim")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


async def test_markdown_goes_only_to_a_client_that_takes_it(client, neovim, tmp_path):
    texts = []
    for each in (neovim, client):
        editor = Editor(each, tmp_path / "a.mlir")
        await editor.type(nest("index = 32"))
        texts.append((await editor.hover("index")).splitlines()[:3])
    assert texts == [
        ["    index = 32 : i64", "", "The width of `index`, in bits."],
        ["index = 32 : i64", "", "The width of index, in bits."],
    ]


async def test_the_baseline(editor, write, tmp_path):
    old = nest("index = 0")
    write("my file.mlir", old)
    write("dllint.toml", 'baseline = "base.json"')
    assert len(await editor.type(old)) == 1
    assert "using no baseline" in editor.client.messages[0].message
    run("check", "--write-baseline", "base.json", cwd=tmp_path)
    event = lsp.FileEvent((tmp_path / "base.json").as_uri(), lsp.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
    assert not (await editor.client.wait_for_notification(PUBLISH)).diagnostics
    assert [each.range.start.line for each in await editor.type(f"\n{old}{old}")] == [4]


@pytest.mark.parametrize(("methods", "status"), [(["shutdown", "exit"], 0), (["exit"], 1)])
def test_the_exit_code(methods, status):
    messages = [{"id": 0, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [{"method": each} | ({} if each == "exit" else {"id": 1}) for each in methods]
    bodies = (json.dumps({"jsonrpc": "2.0", **each}) for each in messages)
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    done = run("server", stdin=sent, timeout=60)
    assert (done.returncode, done.stderr) == (status, "")


@pytest.mark.parametrize("stray", ["\ud800", "\udcc3\udca9"])
async def test_a_lone_surrogate(editor, stray):
    text = nest(f'"a.b" = "{stray}", index = 0')
    for _ in ("opened", "changed"):
        (found,) = await editor.type(text)
        assert (found.code, found.range.start.character) == ("invalid-width", text.index("index"))


def test_faulty_settings_leave_the_flags_in_force(write, tmp_path, monkeypatch):
    write("dllint.toml", "colour = 1")
    server, said = create_server({"target": "riscv32"}), []
    monkeypatch.setattr(server, "window_show_message", said.append)
    path = str(tmp_path / "a.mlir")
    assert server._settings(path).declared_for(path) == ("riscv32", None)
    assert "using its defaults" in said[0].message


OVERRUN = """llvm.func @f(%v: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %a {alignment = 4} : i64, !llvm.ptr
  llvm.return
}
"""
TYPED = ["", " ", "\n", "\r\n", "\r", "😀", "é", "\f", "\u2028", "\x85", "// 😀\v\n", "8", '"']


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
async def test_random_edits_end_with_the_findings_of_check(editor, line_break):
    random, seen = Random(len(line_break)), set()
    text = "// \f\u2028\n" + OVERRUN + nest('"a.😀" = 0, index = 0') * 6
    await editor.type(text.replace("\n", line_break))
    for _ in range(case_count(40)):
        for _ in range(random.randint(1, 2)):
            start = random.randint(0, len(editor.text))
            ends = start, min(start + random.choice([0, 0, 1, 3]), len(editor.text))
            # No position lies inside a CRLF.
            start, end = (at - (editor.text[at - 1 : at + 1] == "\r\n") for at in ends)
            editor.replace((start, end, random.choice(TYPED)), (0, 0, random.choice(TYPED[:4])))
        found = await editor.published()
        assert found == editor.checked()
        seen |= {code for code, _ in found}
    assert len(seen) > 2


async def test_a_large_file_gets_its_layouts_findings_first(editor):
    (first,) = await editor.type(nest("index = 0") + OVERRUN + "// filler\n" * 30_000)
    both = await editor.published()
    assert both == editor.checked()
    assert [code for code, _ in both] == [first.code, "out-of-bounds-access"]
    editor.replace((0, 0, "// 😀\n"))
    assert await editor.published() == editor.checked()  # moved, and not taken away
    at = editor.text.index("x i32")
    editor.replace((at, at + 5, "x i64"))
    assert len(await editor.published()) == 2
    assert await editor.published() == editor.checked()
    assert len(editor.checked()) == 1


def test_a_whole_new_text_moves_what_it_keeps():
    change = lsp.TextDocumentContentChangeWholeDocument("a" * 5000 + "XYZ" + "b" * 5000)
    _, splice = edits.apply(b"a" * 5000 + b"-" + b"b" * 5000, change, "utf-16")
    assert splice == ((5000, 5001), 3)


def test_hovers_open_a_buffer_once():
    text = nest("index = 32").encode()
    opened = buffer.Buffer("", "a.mlir", text, settings(), "utf-16")
    assert opened.document_at(1)[0] is opened.document_at(2)[0]


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(
        [*COMMAND, "server", "--allow-plugins"], server_env=environment()
    )
)
async def trusting(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


async def test_a_plugin_runs_and_follows_its_file(trusting, write):
    write("dllint.toml", 'plugins = ["rules.py"]\nignore = ["duplicate-key"]')
    plugin = write("rules.py", "print('not for the client')\n" + DMA_PLUGIN)
    editor = Editor(trusting, plugin.with_name("a.mlir"))
    (found,) = await editor.type(dma(4))
    assert (found.code, found.message) == ("npu/dma-alignment", "16 bytes aligned to 4")
    (ignore,) = await editor.actions(found)
    assert "ignore[npu/dma-alignment]" in ignore.edit.changes[editor.uri][0].new_text

    write("rules.py", DMA_PLUGIN.replace("bytes aligned", "bytes, aligned"))
    assert [each.message for each in await editor.type(dma(2))] == ["16 bytes, aligned to 2"]
    write("rules.py", DMA_PLUGIN.replace("[0]", "[1]"))
    (failure,) = await editor.type(dma(4))
    assert "rules.py:10: the rule npu/dma-alignment raised IndexError" in failure.message

    write("rules.py", "1 / 0")
    assert await editor.type(nest("index = 32, index = 32")) == []  # the other settings hold
    (said,) = trusting.messages
    assert "rules.py:1: the plugin raised ZeroDivisionError" in said.message


async def test_without_consent_it_says_so_once_and_goes_on(client, write):
    write("dllint.toml", 'plugins = ["rules.py"]\nextend-select = ["unused-suppression"]')
    plugin = write("rules.py", "open(__file__ + '.ran', 'w').close()\n" + DMA_PLUGIN)
    editor = Editor(client, plugin.with_name("a.mlir"))
    assert await editor.type(dma(4, "// dllint: ignore[npu/dma-alignment]")) == []
    assert [each.code for each in await editor.type(nest("index = 0"))] == ["invalid-width"]
    (said,) = client.messages
    assert "--allow-plugins" in said.message
    assert not plugin.with_suffix(".py.ran").exists()
