"""The time from a keystroke until the server has published the layout's findings."""

import asyncio
import time
from pathlib import Path
from statistics import median

from lsprotocol import types as lsp
from pytest_lsp import make_test_lsp_client

from tests.helpers import COMMAND, environment


def keystroke_seconds(text, keystrokes=9):
    """The median. Each types a space at the start of the text's middle line."""
    return median(asyncio.run(_latencies(text, keystrokes)))


async def _latencies(text, keystrokes):
    client, uri = make_test_lsp_client(), Path("edited.mlir").absolute().as_uri()
    await client.start_io(*COMMAND, "server", env=environment())
    await client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    item = lsp.TextDocumentItem(uri, "mlir", 0, text)
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    at, latencies = lsp.Position(text.count("\n") // 2, 0), []
    for version in range(1, keystrokes + 1):
        change = lsp.TextDocumentContentChangePartial(lsp.Range(at, at), " ")
        document = lsp.VersionedTextDocumentIdentifier(version, uri)
        started = time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        published = None
        while not published or published.version != version:
            published = await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        latencies.append(time.perf_counter() - started)
    await client.shutdown_session()
    await client.stop()
    return latencies
