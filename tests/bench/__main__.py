"""Times dllint against mlir-opt-22, as whole processes in turn: python -m tests.bench [PART...]

The parts are `compare`, `growth`, `sources` and `server`. Linux only. Install dllint as users do,
not with -e, so that it has bytecode; $DLLINT names the command.
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from dllint.scan.prefilter import may_hold_layout
from tests.bench import inputs

DLLINT = os.environ.get("DLLINT", str(Path(sys.executable).with_name("dllint")))
MLIR_OPT = ["mlir-opt-22", "--emit-bytecode", "-o", os.devnull]
MB = 10**6


def seconds(command, statuses=(0,)):
    started = time.perf_counter()
    status = subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ).returncode
    elapsed = time.perf_counter() - started
    assert status in statuses, f"{command[:4]} exited with {status}"
    return elapsed


def peak_megabytes(command):
    """Measured from a small parent, since a child's peak starts at its parent's size."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", probe, *command])) * 1024 / MB


def written(name, text):
    Path(name).write_text(text)
    return name


def compare():
    small = inputs.functions(2000)
    large = written("ops.mlir", inputs.ops(20 * MB))
    source = written("source.mlir", inputs.ops(13 * MB))  # the generic form is longer
    subprocess.run(
        ["mlir-opt-22", "--mlir-print-op-generic", source, "-o", "generic.mlir"], check=True
    )
    specs, body = [inputs.compiler_spec(n) for n in range(50)], inputs.functions(7000)
    many = [written(f"{n}.mlir", inputs.module(specs[n % 50], body)) for n in range(1000)]
    rows = [
        ("small, no layout and no memory ops", [written("sums.mlir", inputs.sums(40))], 40),
        ("small, no layout", [written("plain.mlir", small)], 40),
        ("small, 18-entry spec", [written("spec.mlir", inputs.module(specs[0], small))], 30),
        (
            "the same, with settings",
            ["spec.mlir"],
            30,
            "--config",
            written("s.toml", "mlir-version = 22"),
        ),
        ("ops with a spec, a triple and structs", [large], 5),
        ("the same in generic form", ["generic.mlir"], 5),
        ("real C, imported at -O0", [written("c.mlir", inputs.real_c())], 5),
        ("hex constants", [written("hex.mlir", inputs.hex_constants(100 * MB))], 9),
        ("1,000 files, 50 specs", many, 1),
    ]
    print(
        "| Input | Largest file | dllint | mlir-opt | Ratio | Peak memory "
        "|\n|---|---|---|---|---|---|"
    )
    for name, files, rounds, *flags in rows:
        command = [DLLINT, "check", *flags, *files]
        memory = peak_megabytes(command)  # this run also warms the caches
        times = [
            (seconds(command), sum(seconds([*MLIR_OPT, file]) for file in files))
            for _ in range(rounds)
        ]
        ours, theirs = (median(column) for column in zip(*times, strict=True))
        size = max(map(os.path.getsize, files))
        shown = f"{size / MB:.0f} MB" if size > MB else f"{size / 1000:.0f} KB"
        print(
            f"| {name} | {shown} | {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.2g}x | "
            f"{memory:.0f} MB |",
            flush=True,
        )


def growth():
    print("| Input | Counts | Time | Peak memory |\n|---|---|---|---|")
    for name, (make, count, *flags) in inputs.GROWTH.items():
        times, memories = [], []
        for size in (count, 10 * count):
            text, command = make(size), [DLLINT, "check", *flags, "growth"]
            written("growth", text)
            memories.append(f"{peak_megabytes(command):.0f}")
            written("growth", text)  # again, after --fix
            times.append(f"{seconds(command, (0, 1)):.2f}")
        counts = f"{count:,} → {10 * count:,}"
        print(
            f"| {name} | {counts} | {' → '.join(times)} s | {' → '.join(memories)} MB |", flush=True
        )


READ_ALL = """
import os
for folder, _, names in os.walk("tree"):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            file.read()
"""


def sources():
    """The files are Python's own library, less any with a layout, copied until there are enough."""
    texts = [path.read_bytes() for path in sorted(Path(os.__file__).parent.glob("[a-r]*/*.py"))]
    texts = [text for text in texts if not may_hold_layout(text)]
    for number, text in zip(range(10_000), cycle(texts)):
        path = Path(f"tree/{number // 50}/{number}.{('py', 'cpp', 'h', 'rs')[number % 4]}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    commands = [DLLINT, "check", "--sources", "tree"], [sys.executable, "-c", READ_ALL]
    times = [[*map(seconds, commands)] for _ in range(15)]
    ours, theirs = (median(column) for column in zip(*times, strict=True))
    size = sum(path.stat().st_size for path in Path("tree").glob("*/*")) / MB
    print(f"10,000 source files, {size:.0f} MB: {ours:.2f} s, {ours / theirs:.1f}x reading them")


def edits(text):
    """Each makes a spec that is new, so that nothing about it is cached."""
    return [text.replace("dl_spec<", f"dl_spec<index = {width}, ") for width in range(8, 108)]


def _recheck_times(text):
    from dllint import load_settings
    from dllint.base.cache import Cache
    from dllint.server.buffer import Buffer

    cache = Cache()  # as the server keeps one
    for edited in edits(text):
        started = time.perf_counter()
        with cache:
            Buffer("", "edited.mlir", edited.encode(), load_settings(), "utf-16").check()
        yield 1000 * (time.perf_counter() - started)


async def _round_trips(text):
    from lsprotocol import types as lsp
    from pytest_lsp import make_test_lsp_client

    client, uri = make_test_lsp_client(), Path("edited.mlir").absolute().as_uri()
    await client.start_io(DLLINT, "server")
    await client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.text_document_did_open(
        lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "mlir", 0, text))
    )
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    latencies = []
    for version, edited in enumerate(edits(text), 1):
        change = lsp.TextDocumentContentChangeWholeDocument(edited)
        document = lsp.VersionedTextDocumentIdentifier(version=version, uri=uri)
        started = time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        latencies.append(1000 * (time.perf_counter() - started))
        assert not client.diagnostics[uri]
    await client.shutdown_session()
    await client.stop()
    return latencies


def server():
    text = inputs.ops(141_000)
    recheck, round_trip = median(_recheck_times(text)), median(asyncio.run(_round_trips(text)))
    print(
        f"Server, {len(text.splitlines()):,} lines: re-check {recheck:.0f} ms, round trip "
        f"{round_trip:.0f} ms"
    )


def main():
    parts = {part.__name__: part for part in (compare, growth, sources, server)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
            print()


if __name__ == "__main__":
    main()
