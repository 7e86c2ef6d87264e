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
_PAUSE_IN_TYPING = 0.5  # seconds; a check cannot be stopped, so the slow rules wait this long
_CACHE_BYTES = 128 * 2**20  # the statements of a 5 MB file take about a third


class _Protocol(LanguageServerProtocol):
    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> Any:
        """Pass an edit straight to our handler, and skip pygls's own copy of the text.

        pygls also ends lines at form feeds and U+2028, which clients do not.
        """
        yield self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE], (params,), None


@dataclass
class OpenFile:
    """A file that is open in the editor, with its newest text and its last check."""

    uri: str
    data: bytes
    version: int
    buffer: Buffer | None = None  # the text as it was last checked
    splices: list[edits.Splice] = field(default_factory=list)  # the edits since that check
    next_step: asyncio.TimerHandle | None = None

    def cancel(self) -> None:
        """Cancel the step that is waiting, if there is one."""
        if self.next_step:
            self.next_step.cancel()

    def schedule(self, delay: float, step: Callable[["OpenFile"], None]) -> None:
        """Run `step` on this file after `delay` seconds, in place of any step that is waiting."""
        self.cancel()
        self.next_step = asyncio.get_running_loop().call_later(delay, step, self)


class Server(LanguageServer):
    """Keeps the open files, checks them as they change, and publishes their findings."""

    def __init__(self, flags: dict[str, Any]) -> None:
        super().__init__("dllint", __version__, protocol_cls=_Protocol)
        self._flags = flags  # for `load_settings`
        self.files: dict[str, OpenFile] = {}
        self.cache = Cache(_CACHE_BYTES)
        self.is_shut_down = False
        self.exit_code = 0  # kept here because pygls swallows its own
        self._last_duration = 0.0
        self._last_complaint = ""
        self._refused: set[str] = set()  # settings files whose plugins we have refused already

    @property
    def encoding(self) -> str:
        """The unit in which the client counts columns."""
        return self.workspace.position_encoding or lsp.PositionEncodingKind.Utf16

    def check_soon(self, file: OpenFile) -> None:
        """Check the file after a short wait, so that the edits queued behind this one arrive first.

        The wait grows with the last check's time, since more edits pile up behind a slow one.
        """
        file.schedule(min(_SHORTEST_WAIT + self._last_duration / 32, _LONGEST_WAIT), self.check)

    def current(self, uri: str) -> Buffer | None:
        """Return the file's buffer as of the newest edit, checking the file first if need be."""
        file = self.files.get(uri)
        if file and file.splices:
            self.check(file)
        return file.buffer if file else None

    def check(self, file: OpenFile) -> None:
        """Check the file and publish its findings.

        A large file, or a member of a program, gets only the quick rules now. The others run when
        the typing pauses.
        """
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
        # Publish after a wait, so that an edit that came during the check can cancel it.
        file.schedule(10 * _SHORTEST_WAIT, partial(self._publish, buffer, failures))

    def _failures_of(self, check: Callable[[], list[str]]) -> list[str]:
        """Run a check, and return the reasons why it was not complete, errors included."""
        try:
            with self.cache:
                return check()
        except DllintError as error:
            return [str(error)]
        except Exception as error:  # a bug in one check must not end the server
            return [f"internal error: {describe_bug(error)}"]

    def _publish(self, buffer: Buffer, failures: list[str], file: OpenFile) -> None:
        diagnostics = [*buffer.published, *map(_failure, failures)]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
        )

    def render(self, paragraphs: Iterable[markup.Paragraph], capability: str) -> lsp.MarkupContent:
        """Format paragraphs as the client wants them. `capability` names its list of formats."""
        formats = None
        with suppress(AttributeError):  # each step of the path is optional
            formats = attrgetter(capability)(self.client_capabilities.text_document)
        return markup.render(paragraphs, formats)

    def _settings(self, path: str) -> Settings:
        """Load a file's settings. If they are faulty, say so and return the defaults.

        They are read on every check, so that an edit to them, or to the baseline, applies at once.
        """
        folder = os.path.dirname(path) if os.path.isabs(path) else self.workspace.root_path
        try:
            settings = self._with_plugins(folder or os.curdir)
        except DllintError as error:
            self._complain(f"dllint is using its defaults: {error}")
            # The newest release accepts any --expect-layout that was accepted at the start.
            settings = load_settings(os.devnull, mlir_version=releases.NEWEST, **self._flags)
            settings.release = releases.DEFAULT
        try:
            _ = settings.baseline
        except DllintError as error:
            self._complain(f"dllint is using no baseline: {error}")
            settings.baseline_path = None
        return settings

    def _with_plugins(self, folder: str) -> Settings:
        """Load the settings with their plugins, or without them if they are refused or broken."""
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
        """Show an error in the editor, unless it is the same as the last one."""
        if message != self._last_complaint:
            self._last_complaint = message
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, message))


def _failure(message: str) -> lsp.Diagnostic:
    """Return a warning, at the top of the file, that the file was not checked in full."""
    start = lsp.Position(0, 0)
    return lsp.Diagnostic(
        lsp.Range(start, start),
        f"not checked in full: {message}",
        lsp.DiagnosticSeverity.Warning,
        source="dllint",
    )


def create_server(flags: dict[str, Any]) -> Server:
    """Return a server with a handler for each request. `flags` go to `load_settings`."""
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
        """Check the open members of programs again, since they see each other as on disk."""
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
                candidate.text.strip('"'),
                kind=lsp.CompletionItemKind["Property" if candidate.is_name else "Value"],
                documentation=server.render([candidate.meaning], formats)
                if candidate.meaning
                else None,
                text_edit=lsp.TextEdit(ranges[span], text),
            )
            for candidate, span, text in found
        ]

    return server
