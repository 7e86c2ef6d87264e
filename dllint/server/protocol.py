"""Connects dllint's features to the requests of the Language Server Protocol."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from dllint.base.cache import Cache
from dllint.base.errors import DllintError, describe_bug
from dllint.base.version import __version__
from dllint.facts import releases
from dllint.server import actions, completion, edits, hover, markup
from dllint.server.buffer import Buffer
from dllint.settings.config import Settings
from dllint.settings.loading import load_settings

_SHORTEST_WAIT, _LONGEST_WAIT = 0.004, 0.25  # seconds
_LARGEST_CHECKED_AT_ONCE = 2**18  # bytes
_PAUSE_IN_TYPING = 0.5  # a check cannot be stopped, so the slow one waits for this
_CACHE_BYTES = 128 * 2**20  # the statements of a 5 MB file take about a third


class _Protocol(LanguageServerProtocol):
    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> Any:
        """Leaves the text to us: pygls also ends lines at form feeds and U+2028, unlike clients."""
        yield self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE], (params,), None


@dataclass
class OpenFile:
    uri: str
    data: bytes
    version: int
    buffer: Buffer | None = None  # as it was last checked
    splices: list[edits.Splice] = field(default_factory=list)  # the edits since
    next_step: asyncio.TimerHandle | None = None

    def cancel(self) -> None:
        if self.next_step:
            self.next_step.cancel()

    def schedule(self, delay: float, step: Callable[["OpenFile"], None]) -> None:
        """In place of any step that is waiting."""
        self.cancel()
        self.next_step = asyncio.get_running_loop().call_later(delay, step, self)


class Server(LanguageServer):
    def __init__(self, flags: dict[str, Any]) -> None:
        super().__init__("dllint", __version__, protocol_cls=_Protocol)
        self._flags = flags  # for `load_settings`
        self.files: dict[str, OpenFile] = {}
        self.cache = Cache(_CACHE_BYTES)
        self.is_shut_down = False
        self.exit_code = 0  # pygls swallows its own
        self._last_duration = 0.0
        self._last_complaint = ""
        self._refused: set[str] = set()  # the settings whose plugins it has said it leaves out

    @property
    def encoding(self) -> str:
        return self.workspace.position_encoding or lsp.PositionEncodingKind.Utf16

    def check_soon(self, file: OpenFile) -> None:
        """Waits for edits that are queued behind this one. More pile up behind a slower check."""
        file.schedule(min(_SHORTEST_WAIT + self._last_duration / 32, _LONGEST_WAIT), self.check)

    def current(self, uri: str) -> Buffer | None:
        """The buffer as of the newest edit."""
        file = self.files.get(uri)
        if file and file.splices:
            self.check(file)
        return file.buffer if file else None

    def check(self, file: OpenFile) -> None:
        """Of a large file or a member of a program, only the layout for now."""
        file.cancel()
        started, path = time.perf_counter(), to_fs_path(file.uri) or file.uri
        earlier, splices = file.buffer.diagnostics if file.buffer else [], file.splices
        buffer = Buffer(file.uri, path, file.data, self._settings(path), self.encoding)
        file.buffer, file.splices = buffer, []
        is_member = bool(earlier or splices) and buffer.settings.programs_of(path)
        is_large = len(file.data) > _LARGEST_CHECKED_AT_ONCE or is_member
        check = partial(buffer.check_layout, earlier, splices) if is_large else buffer.check
        self._publish(buffer, self._failures_of(check), file)
        self._last_duration = time.perf_counter() - started
        if is_large:
            file.schedule(_PAUSE_IN_TYPING, partial(self._check_in_full, buffer))

    def _check_in_full(self, buffer: Buffer, file: OpenFile) -> None:
        failures = self._failures_of(buffer.check)
        # An edit that came meanwhile gets its turn, and cancels this.
        file.schedule(10 * _SHORTEST_WAIT, partial(self._publish, buffer, failures))

    def _failures_of(self, check: Callable[[], list[str]]) -> list[str]:
        try:
            with self.cache:
                return check()
        except DllintError as error:
            return [str(error)]
        except Exception as error:  # the next keystroke deserves a server
            return [f"internal error: {describe_bug(error)}"]

    def _publish(self, buffer: Buffer, failures: list[str], file: OpenFile) -> None:
        diagnostics = [*buffer.published, *map(_failure, failures)]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
        )

    def render(self, paragraphs: Iterable[markup.Paragraph], capability: str) -> lsp.MarkupContent:
        formats = None
        with suppress(AttributeError):  # each step of the path is optional
            formats = attrgetter(capability)(self.client_capabilities.text_document)
        return markup.render(paragraphs, formats)

    def _settings(self, path: str) -> Settings:
        """Read on every check, so that an edit to them, or to the baseline, applies at once."""
        folder = os.path.dirname(path) if os.path.isabs(path) else self.workspace.root_path
        try:
            settings = self._with_plugins(folder or os.curdir)
        except DllintError as error:
            self._complain(f"dllint is using its defaults: {error}")
            # The newest release takes each layout that the server's start let through.
            settings = load_settings(os.devnull, mlir_version=releases.NEWEST, **self._flags)
            settings.release = releases.DEFAULT
        try:
            _ = settings.baseline
        except DllintError as error:
            self._complain(f"dllint is using no baseline: {error}")
            settings.baseline_path = None
        return settings

    def _with_plugins(self, folder: str) -> Settings:
        """The other settings still hold if a plugin is not allowed, or does not load."""
        without: dict[str, Any] = self._flags | {"allow_plugins": False}
        settings = load_settings(search_from=folder, **without)
        try:
            if settings.plugins and self._flags.get("allow_plugins"):
                return load_settings(search_from=folder, **self._flags)
            if settings.lacks_consent and settings.origin not in self._refused:
                self._refused.add(settings.origin)
                settings.require_consent("start the server with --allow-plugins")
        except DllintError as error:
            self._complain(f"dllint is running no plugin: {error}")
        return settings

    def _complain(self, message: str) -> None:
        if message != self._last_complaint:
            self._last_complaint = message
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))


def _failure(message: str) -> lsp.Diagnostic:
    start = lsp.Position(0, 0)
    return lsp.Diagnostic(
        lsp.Range(start, start),
        f"not checked in full: {message}",
        lsp.DiagnosticSeverity.Warning,
        source="dllint",
    )


def create_server(flags: dict[str, Any]) -> Server:
    server = Server(flags)

    @server.feature(lsp.SHUTDOWN)
    def shut_down(_: None) -> None:
        server.is_shut_down = True

    @server.feature(lsp.EXIT)
    def exited(_: None) -> None:
        server.exit_code = 0 if server.is_shut_down else 1

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(parameters: lsp.DidOpenTextDocumentParams) -> None:
        item = parameters.text_document
        if reopened := server.files.get(item.uri):
            reopened.cancel()
        server.files[item.uri] = OpenFile(item.uri, edits.as_bytes(item.text), item.version)
        server.check(server.files[item.uri])

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(parameters: lsp.DidChangeTextDocumentParams) -> None:
        if file := server.files.get(parameters.text_document.uri):
            for change in parameters.content_changes:
                file.data, splice = edits.apply(file.data, change, server.encoding)
                file.splices.append(splice)
            file.version = parameters.text_document.version
            server.check_soon(file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(parameters: lsp.DidCloseTextDocumentParams) -> None:
        uri = parameters.text_document.uri
        if file := server.files.pop(uri, None):
            file.cancel()
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def settings_changed(_: lsp.DidChangeWatchedFilesParams) -> None:
        for file in server.files.values():
            server.check_soon(file)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(parameters: lsp.DidSaveTextDocumentParams) -> None:
        """The members of a program see each other as they are on disk."""
        for file in server.files.values():
            is_other = file.uri != parameters.text_document.uri
            if is_other and file.buffer and file.buffer.settings.programs_of(file.buffer.path):
                server.check_soon(file)

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hovered(parameters: lsp.HoverParams) -> lsp.Hover | None:
        if buffer := server.current(parameters.text_document.uri):
            with server.cache, suppress(DllintError):  # past a limit, which the diagnostics say
                if found := hover.describe(buffer, buffer.offset(parameters.position)):
                    content = server.render(found[1], "hover.content_format")
                    return lsp.Hover(content, buffer.range(found[0]))
        return None

    kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, kinds)
    def code_actions(parameters: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        buffer, only = server.current(parameters.text_document.uri), parameters.context.only
        is_wanted = not only or lsp.CodeActionKind.QuickFix in only or "" in only
        with server.cache:
            return list(actions.within(buffer, parameters.range)) if buffer and is_wanted else []

    triggers = lsp.CompletionOptions(trigger_characters=['"', ".", "#"])

    @server.feature(lsp.TEXT_DOCUMENT_COMPLETION, triggers)
    def complete(parameters: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        buffer = server.current(parameters.text_document.uri)
        if not buffer:
            return []
        with server.cache:
            found = list(completion.complete(buffer, buffer.offset(parameters.position)))
        ranges = buffer.ranges(span for _, span, _ in found)
        formats = "completion.completion_item.documentation_format"
        return [
            lsp.CompletionItem(
                each.text.strip('"'),
                kind=lsp.CompletionItemKind["Property" if each.is_name else "Value"],
                documentation=server.render([each.meaning], formats) if each.meaning else None,
                text_edit=lsp.TextEdit(ranges[span], text),
            )
            for each, span, text in found
        ]

    return server
