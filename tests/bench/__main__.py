"""Times dllint against mlir-opt-22, as whole processes in turn: python -m tests.bench [PART...]

The parts are `compare`, `start`, `link`, `growth`, `sources` and `server`. Linux only. Install
dllint as users do, not with -e, so that it has bytecode; $DLLINT names the command.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

from dllint.syntax.word_search import may_hold_layout
from tests.bench import inputs
from tests.bench.server import keystroke_seconds

DLLINT = os.environ.get("DLLINT", str(Path(sys.executable).with_name("dllint")))
MLIR_OPT = ["mlir-opt-22", "--emit-bytecode", "-o", os.devnull]
OPT_LINT = ["opt-22", "-passes=lint", "-disable-output"]
DUMPED_PASSES = ["--sroa", "--mem2reg", "--canonicalize", "--cse", "--mlir-print-ir-after-all"]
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


def paired(rounds, *measures):
    """The median of each, taken in turn, since a shared machine's speed drifts."""
    times = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*times, strict=True)]


def _large_inputs():
    varied = inputs.varied_ops(42_000)
    yield "varied ops", written("varied.mlir", varied)
    yield "the same in generic form", written("generic.mlir", inputs.generic(varied))
    yield "hex constants", written("hex.mlir", inputs.hex_constants(100 * MB))
    for language, make in (("C", inputs.real_c), ("C++", inputs.real_cpp)):
        for level in ("-O0", "-O2"):
            llvm_ir = make(level)
            yield f"{language} at {level}, imported", written("real.mlir", inputs.imported(llvm_ir))
            yield f"{language} at {level}, as `.ll`", written("real.ll", llvm_ir)
    yield "Rust, as `.ll`", written("real.ll", inputs.real_rust())
    yield "the same with `-g`", written("real.ll", inputs.real_rust("-g"))


def compare():
    print(
        "| Input | Size | dllint | LLVM's tool | Ratio | Peak memory |\n|---|---|---|---|---|---|"
    )

    def row(name, files, reference, rounds=5):
        command = [DLLINT, "check", *files]
        memory = peak_megabytes(command)  # this run also warms the caches
        ours, theirs = paired(rounds, partial(seconds, command), reference)
        print(
            f"| {name} | {sum(map(os.path.getsize, files)) / MB:.0f} MB | {ours:.2f} s | "
            f"{theirs:.2f} s | {ours / theirs:.2g}x | {memory:.0f} MB |",
            flush=True,
        )

    for name, file in _large_inputs():
        row(
            name,
            [file],
            partial(seconds, [*(OPT_LINT if file.endswith(".ll") else MLIR_OPT), file]),
        )
    dumping = [*MLIR_OPT, *DUMPED_PASSES, written("c.mlir", inputs.imported(inputs.real_c("-O0")))]
    dump = written("dump.log", subprocess.run(dumping, capture_output=True, text=True).stderr)
    row("a dump of four passes on the C at -O0", [dump], partial(seconds, dumping), 3)
    specs, body = [inputs.compiler_spec(n) for n in range(50)], inputs.functions(7000)
    many = [written(f"{n}.mlir", inputs.module(specs[n % 50], body)) for n in range(1000)]
    commands = [[*MLIR_OPT, each] for each in many[:100]]  # which have each spec twice
    row("1,000 files, 50 specs", many, lambda: 10 * sum(map(seconds, commands)))


LIBRARIES_ALONE = """
import lark, pydantic
class Entry(pydantic.BaseModel):
    width: int
Entry(width=1)
"""


def start():
    print("| A file of 3 KB | dllint | To mlir-opt | To the libraries |\n|---|---|---|---|")
    small = inputs.functions(2000)
    for name, text in (
        ("With no layout and no memory ops", inputs.sums(60)),
        ("With no layout", small),
        ("With an 18-entry spec", inputs.module(inputs.compiler_spec(), small)),
    ):
        file = written("small.mlir", text)
        commands = (
            [DLLINT, "check", file],
            [*MLIR_OPT, file],
            [sys.executable, "-c", LIBRARIES_ALONE],
        )
        ours, *others = paired(20, *(partial(seconds, each) for each in commands))
        print(f"| {name} | {ours:.3f} s | {' | '.join(f'{ours / each:.2g}x' for each in others)} |")


def link():
    os.makedirs("tiny")
    for number in range(1000):
        written(f"tiny/{number}.ll", inputs.linked_module(number, 1000))
    root = Path("/usr/src/googletest/googletest")
    sources = {*root.glob("src/*.cc")} - {root / "src/gtest-all.cc"}
    flags = ["-w", "-S", "-emit-llvm", f"-I{root}", f"-I{root}/include"]
    folders = {"1,000 tiny modules": "tiny"}
    for options in ("-O0", "-O0 -g", "-O2 -g"):
        os.makedirs(folder := options.replace(" ", "")[1:])
        subprocess.run(["clang-22", *flags, *options.split(), *sources], cwd=folder, check=True)
        folders[f"googletest at {options}"] = folder
    for name, folder in folders.items():
        commands = ([DLLINT, "check", *more, folder] for more in ([], ["--link"]))
        apart, linked = paired(5, *(partial(seconds, each) for each in commands))
        print(f"{name}: {apart:.2f} s apart, and {linked / apart:.2f}x that linked")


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
    ours, theirs = paired(15, *(partial(seconds, each) for each in commands))
    size = sum(path.stat().st_size for path in Path("tree").glob("*/*")) / MB
    print(f"10,000 source files, {size:.0f} MB: {ours:.2f} s, {ours / theirs:.1f}x reading them")


def server():
    small, large = inputs.ops(141_000), inputs.imported(inputs.real_c("-O2"))
    parsing = partial(seconds, [*MLIR_OPT, written("large.mlir", large)])
    ours, theirs = paired(3, partial(keystroke_seconds, large), parsing)
    print(f"A keystroke in {len(small.splitlines()):,} lines: {keystroke_seconds(small):.3f} s")
    print(f"In {len(large) / MB:.0f} MB: {ours:.2f} s, {ours / theirs:.2f}x mlir-opt")


def main():
    parts = {part.__name__: part for part in (compare, start, link, growth, sources, server)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
            print()


if __name__ == "__main__":
    main()
