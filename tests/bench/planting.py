"""Plants layout faults in a real program, and counts those that dllint and GCC's -flto find.

    python -m tests.bench.planting FAULTS SOURCE... -- FLAG...

Each fault compiles one file differently: against a header with one member more, or with
-fshort-enums or -fpack-struct. It counts only if it changes that file's machine code, and a struct
type that another file uses too. Headers are edited in place and then restored, so use a copy.
"""

import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from pathlib import Path

from dllint.check.linking import Linker
from dllint.check.runner import Job
from tests.helpers import settings

MODES = {"-g -O0": ["-g", "-O0"], "-g -O2": ["-g", "-O2"], "-O0": ["-O0"]}
MEMBER = re.compile(
    r"(?m)^[ \t]+(?!return|typedef|using|static|friend|goto|else|delete)\w[\w:<>]*[ \t*]+\**\w+;"
)
TYPE = re.compile(r'(?m)^(%"?(?:struct|class|union)\.[^\n]*?) = type (.*)')


def run(*command):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, errors="replace")


class Program:
    def __init__(self, sources, flags, folder):
        self.sources, self.flags, self.folder = sources, ["-fPIC", *flags], folder
        self.job = Job(settings(link=True, select=["link", "program"]))
        with ThreadPoolExecutor() as pool:
            self.built = [*pool.map(lambda at: self.build(at, "clean"), range(len(sources)))]
        self.results = {
            mode: [self.job.run(str(files[mode])) for files in self.built] for mode in MODES
        }
        self.types = [dict(TYPE.findall(files["-O0"].read_text())) for files in self.built]

    def clang(self, at, *flags):
        return run("clang-22", *self.flags, *flags, self.sources[at], "-S", "-o", "-").stdout

    def build(self, at, name, *extra):
        files = {mode: self.folder / f"{name}{at}{mode.replace(' ', '')}.ll" for mode in MODES}
        for mode, path in files.items():
            path.write_text(self.clang(at, "-emit-llvm", *MODES[mode], *extra))
        files["gcc"] = self.folder / f"{name}{at}.o"
        run("gcc", *self.flags, *extra, "-O2", "-flto", "-c", self.sources[at], "-o", files["gcc"])
        return files

    def findings(self, at=None, files=None):
        """What each mode, and GCC, report with one file's outputs replaced."""
        found = {}
        for mode, results in self.results.items():
            results = [*map(copy, results)]
            if files:
                results[at] = self.job.run(str(files[mode]))
            linked = [*Linker(self.job.settings, self.job.read_again, list).link(results)]
            found[mode] = [failure for result in linked for failure in result.failures]
            assert not found[mode], found[mode]
            found[mode] = [it.message for result in linked for it in result.diagnostics]
        objects = [(files if number == at else own)["gcc"] for number, own in enumerate(self.built)]
        flags = ["-O2", "-flto", "-Wlto-type-mismatch", "-Wodr", "-r", "-flinker-output=rel"]
        linked = run("gcc", *flags, *objects, "-o", self.folder / "all.o")
        assert linked.returncode == 0, linked.stderr
        found["gcc"] = re.findall(r"warning: (.*\[-W(?:lto-type-mismatch|odr)\])", linked.stderr)
        return found

    def changes_a_shared_layout(self, at, code, *extra):
        types = dict(TYPE.findall(self.clang(at, "-emit-llvm", *extra)))
        changed = {name for name, body in self.types[at].items() if types.get(name, body) != body}
        changed = {name for name in changed if not re.search(r"\.\d+\"?$|\.anon", name)}
        is_shared = any(
            changed & own.keys() for number, own in enumerate(self.types) if number != at
        )
        return is_shared and self.clang(at, *extra) != code


@contextmanager
def fault(program, at, rng):
    """Yields the name of a fault and its flags, while any header that it edits is changed."""
    if (roll := rng.random()) < 0.12:
        flag = "-fshort-enums" if roll < 0.07 else "-fpack-struct"
        yield flag, [flag]
        return
    listed = run("clang-22", *program.flags, "-MM", program.sources[at]).stdout.split()
    headers = [Path(name) for name in listed if name.endswith(".h")]
    places = [(path, found) for path in headers for found in MEMBER.finditer(path.read_text())]
    path, member = rng.choice(places or [(Path(program.sources[at]), None)])
    text, start = path.read_text(), member.start() if member else 0
    added = f"{rng.choice(['int', 'long', 'void *', 'double'])} planted;"
    is_stale = rng.random() < 0.6
    try:
        added = f"{added}\n" if is_stale else f"#ifdef PLANTED\n{added}\n#endif\n"
        path.write_text(text[:start] + added + text[start:])
        where = f"{path.name}:{text.count(chr(10), 0, start) + 1}"
        yield (f"stale {where}", []) if is_stale else (f"-D in {where}", ["-DPLANTED"])
    finally:
        path.write_text(text)


def main(wanted, sources, flags):
    rng, counts, tried = random.Random(0), Counter(), set()
    with tempfile.TemporaryDirectory() as folder:
        program = Program(sources, flags, Path(folder))
        clean = program.findings()
        print("unchanged:", clean, flush=True)
        while counts["planted"] < wanted:
            at = rng.randrange(len(sources))
            code = program.clang(at)
            with fault(program, at, rng) as (name, extra):
                if (at, name) in tried or not program.changes_a_shared_layout(at, code, *extra):
                    continue
                tried.add((at, name))
                files = program.build(at, "faulty", *extra)
            if not files["gcc"].exists():
                continue
            found = {
                mode: len({*it} - {*clean[mode]})
                for mode, it in program.findings(at, files).items()
            }
            files["gcc"].unlink()
            counts.update(["planted", *(mode for mode in found if found[mode])])
            print(Path(sources[at]).name, name, found, flush=True)
    print(dict(counts))


if __name__ == "__main__":
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    main(int(sys.argv[1]), sys.argv[2:cut], sys.argv[cut + 1 :])
