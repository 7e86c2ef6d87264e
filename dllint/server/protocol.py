"""Connects dllint's features to the requests of the Language Server Protocol."""

import asyncio
import os
import time
from contextlib import suppress
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from dllint.base.cache import Cache
from dllint.base.errors import DllintError, describe_bug
from dllint.base.source import encode
from dllint.base.version import __version__
from dllint.server import actions, completion, hover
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
        buffer = Buffer(uri, path, encode(document.source), self._settings(path), encoding)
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

    def _settings(self, path: str) -> Settings:
        """Read on every check, so that an edit to them applies at once."""
        folder = os.path.dirname(path) if os.path.isabs(path) else self.workspace.root_path
        try:
            return load_settings(search_from=folder or os.curdir, **self._flags)
        except DllintError as error:
            if str(error) != self._last_complaint:
                self._last_complaint = str(error)
                message = f"dllint is using its defaults: {error}"
                self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))
            return Settings()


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

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hovered(parameters: lsp.HoverParams) -> lsp.Hover | None:
        if buffer := server.current(parameters.text_document.uri):
            with server.cache, suppress(DllintError):  # past a limit, which the diagnostics say
                return hover.describe(buffer, buffer.offset(parameters.position))
        return None

    kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, kinds)
    def code_actions(parameters: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        buffer = server.current(parameters.text_document.uri)
        return list(actions.within(buffer, parameters.range)) if buffer else []

    @server.feature(
        lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=['"', "."])
    )
    def complete(parameters: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        buffer = server.current(parameters.text_document.uri)
        return completion.keys(buffer, buffer.offset(parameters.position)) if buffer else []

    return server
