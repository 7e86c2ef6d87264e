"""Connects dllint's features to the requests of the Language Server Protocol."""

import asyncio
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from dllint.base.cache import Cache
from dllint.base.errors import DllintError, describe_bug
from dllint.base.version import __version__
from dllint.facts import releases
from dllint.server import actions, completion, hover, markup
from dllint.server.buffer import Buffer
from dllint.settings.config import Settings, load_settings

_SHORTEST_WAIT, _LONGEST_WAIT = 0.004, 0.25  # seconds


class Server(LanguageServer):
    def __init__(self, flags: dict[str, Any]) -> None:
        super().__init__(
            "dllint", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self._flags = flags  # for `load_settings`
        self.buffers: dict[str, Buffer] = {}
        self.cache = Cache()
        self.is_shut_down = False
        self.exit_code = 0  # pygls swallows its own
        self._waiting: dict[str, asyncio.TimerHandle] = {}
        self._last_duration = 0.0
        self._last_complaint = ""

    def check_soon(self, uri: str) -> None:
        """Waits for edits that are queued behind this one. More pile up behind a slower check."""
        self.cancel_check(uri)
        delay = min(_SHORTEST_WAIT + self._last_duration / 4, _LONGEST_WAIT)
        self._waiting[uri] = asyncio.get_running_loop().call_later(delay, self.check, uri)

    def cancel_check(self, uri: str) -> None:
        if timer := self._waiting.pop(uri, None):
            timer.cancel()

    def current(self, uri: str) -> Buffer | None:
        """The buffer as of the newest edit."""
        if uri in self._waiting:
            self.check(uri)
        return self.buffers.get(uri)

    def check(self, uri: str) -> None:
        self.cancel_check(uri)
        started = time.perf_counter()
        document = self.workspace.get_text_document(uri)
        path = to_fs_path(uri) or uri
        encoding = self.workspace.position_encoding or lsp.PositionEncodingKind.Utf16
        data = document.source.encode(errors="replace")  # an editor may hold a lone surrogate
        buffer = Buffer(uri, path, data, self._settings(path), encoding)
        self.buffers[uri] = buffer
        try:
            with self.cache:
                failures = buffer.check()
        except DllintError as error:
            failures = [str(error)]
        except Exception as error:  # the next keystroke deserves a server
            failures = [f"internal error: {describe_bug(error)}"]
        self._last_duration = time.perf_counter() - started
        diagnostics = [*buffer.published, *map(_failure, failures)]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, document.version)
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
            settings = load_settings(search_from=folder or os.curdir, **self._flags)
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
        server.check(parameters.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(parameters: lsp.DidChangeTextDocumentParams) -> None:
        server.check_soon(parameters.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(parameters: lsp.DidCloseTextDocumentParams) -> None:
        uri = parameters.text_document.uri
        server.cancel_check(uri)
        server.buffers.pop(uri, None)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def settings_changed(_: lsp.DidChangeWatchedFilesParams) -> None:
        for uri in server.buffers:
            server.check_soon(uri)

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
