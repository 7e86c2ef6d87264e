"""Connects dllint's features to the requests of the Language Server Protocol."""

import os
from contextlib import suppress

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


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "dllint", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self.buffers: dict[str, Buffer] = {}
        self.cache = Cache()
        self._last_complaint = ""

    def check(self, uri: str) -> None:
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
        diagnostics = [*buffer.published, *map(_failure, failures)]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, document.version)
        )

    def _settings(self, path: str) -> Settings:
        """Read on every check, so that an edit to them applies at once."""
        folder = os.path.dirname(path) if os.path.isabs(path) else self.workspace.root_path
        try:
            return load_settings(search_from=folder or os.curdir)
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


def create_server() -> Server:
    server = Server()

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(parameters: lsp.DidOpenTextDocumentParams) -> None:
        server.check(parameters.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(parameters: lsp.DidChangeTextDocumentParams) -> None:
        server.check(parameters.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(parameters: lsp.DidCloseTextDocumentParams) -> None:
        uri = parameters.text_document.uri
        server.buffers.pop(uri, None)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hovered(parameters: lsp.HoverParams) -> lsp.Hover | None:
        if buffer := server.buffers.get(parameters.text_document.uri):
            with server.cache, suppress(DllintError):  # past a limit, which the diagnostics say
                return hover.describe(buffer, buffer.offset(parameters.position))
        return None

    kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, kinds)
    def code_actions(parameters: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        buffer = server.buffers.get(parameters.text_document.uri)
        return list(actions.within(buffer, parameters.range)) if buffer else []

    @server.feature(
        lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=['"', "."])
    )
    def complete(parameters: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        buffer = server.buffers.get(parameters.text_document.uri)
        return completion.keys(buffer, buffer.offset(parameters.position)) if buffer else []

    return server
