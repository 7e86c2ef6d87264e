"""Seeded properties that hold for any input."""

import random
import re

import pytest

from dllint.check import registry
from dllint.settings import rule_names
from tests.differential.generators import nested_file
from tests.fuzz.targets import check_any_bytes
from tests.helpers import ROOT, case_count, check, rules

SAMPLES = sorted(path for path in (ROOT / "samples").rglob("*") if path.suffix in (".mlir", ".cir"))
VALID = [path.read_text() for path in SAMPLES]
VALID += [example for rule in registry.load_all() for example in rule.examples()]
FRAGMENTS = [
    *'<>(){}[]",=:#!\\/-\n\r\0',
    "//",
    "0x",
    "99999999999999999999",
    "#dlti.map<",
    "é",
    "x",
]


def mutate(rng, data):
    start = rng.randrange(len(data) + 1)
    end = min(start + rng.choice([0, 1, 1, 5, 30]), len(data))
    other = rng.randrange(len(data) + 1)
    inserted = rng.choice([b"", rng.choice(FRAGMENTS).encode(), data[other : other + 20], b"\xff"])
    return data[:start] + inserted + data[end:]


def test_mutations_give_spans_inside_the_file():
    findings = 0
    for seed in range(case_count(2000)):
        rng = random.Random(seed)
        data = rng.choice(VALID).encode()
        for _ in range(rng.randint(1, 3)):
            data = mutate(rng, data)
        findings += len(check_any_bytes(data))
    assert findings


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_truncations_give_spans_inside_the_file(sample):
    data = sample.read_bytes()
    found = [check_any_bytes(data[:length]) for length in range(len(data))]
    assert found[0] == []


def test_fixes_settle_and_never_break_the_syntax(cli, write):
    for seed in range(case_count(150)):
        rng = random.Random(seed)
        text = nested_file(rng, rng.choice([16, 22])) if seed % 2 else rng.choice(VALID)
        release = rng.choice([16, 19, 22])
        path = write("a.mlir", respace(rng, text))
        command = ("--unsafe-fixes", "--select", "all", "--mlir-version", release, path)
        cli(*command)
        assert ("syntax" in rules(path.read_bytes())) == ("syntax" in rules(text)), seed
        assert "Fixed" not in cli(*command)[2], seed


def findings(text, path="a.mlir"):
    return sorted((each.rule, each.message) for each in check(text, path, select=["all"]))


def respace(rng, text):
    """Changes the white space between tokens, and adds comments there."""
    gaps = [" ", "  ", "\n", "\t", "\r\n", " // a comment\n"]
    gaps += [f" // {'a long one, ' * 9}as in #a.b<c>:\n", " // ends like an op = \n  // x.y,\n"]
    tokens = r'"(?:[^"\\\n]|\\.)*"|\s*// -----.*\n|//.*\n|(\s+)'
    return re.sub(tokens, lambda match: rng.choice(gaps) if match[1] else match[0], text)


def test_reformatting_changes_no_finding():
    for seed in range(case_count(600)):
        rng = random.Random(seed)
        text = nested_file(rng, 22) if seed % 2 else rng.choice(VALID)
        respaced = respace(rng, text)
        assert findings(respaced) == findings(text), respaced


CODE_IN_COMMENTS = [
    "CHECK-NOT: llvm.store %{{.*}} : !llvm.struct<(i64, i1)>, !llvm.ptr",
    "%0 = llvm.alloca %n x !llvm.struct<(i8, i64)> : (i32) -> !llvm.ptr",
    "%m = memref.alloc() : memref<4xf32>",
    "%v = llvm.load %slot {alignment = 64 : i64} : !llvm.ptr -> i512",
    "%1 = llvm.extractvalue %0[0] : !llvm.struct<(i8, i64)>",
    'module attributes {dlti.dl_spec = #dlti.dl_spec<index = 0>, llvm.data_layout = "q"} {',
    '} "builtin.module"() ({ ^bb1: llvm.call @vprintf(%0, %1)',
    'target datalayout = "E" %S = type { i8, i128 } store i512 0, ptr %slot, align 64',
    '!cir.struct<"Other" {!cir.bool}> #a = #dlti.map<',
]


def test_comments_that_hold_code_change_no_finding():
    texts = [(text, "a.mlir", "//") for text in VALID]
    texts += [(path.read_text(), "a.ll", ";") for path in (ROOT / "samples").rglob("*.ll")]
    for seed in range(case_count(6 * len(texts))):
        rng, (text, path, leader) = random.Random(seed), texts[seed % len(texts)]
        commented, open_angles = "", 0
        for line in text.splitlines(keepends=True):
            # Inside an attribute MLIR counts a comment's brackets, and a suppression sticks close.
            if not open_angles and not commented.rstrip().endswith("]"):
                commented += f"  {leader} {rng.choice(CODE_IN_COMMENTS)}\n"
            commented += line
            code = line.partition(leader)[0].replace("->", "")
            open_angles += code.count("<") - code.count(">")
        assert findings(commented, path) == findings(text, path), commented


def test_the_prefilter_changes_no_finding(monkeypatch):
    rng = random.Random(0)
    texts = [*VALID, *(mutate(rng, rng.choice(VALID).encode()) for _ in range(case_count(300)))]
    texts = [text for text in texts if isinstance(text, str) or b"\0" not in text]
    filtered = [findings(text) for text in texts]
    monkeypatch.setattr(rule_names, "triggers", dict)
    for text, found in zip(texts, filtered, strict=True):
        assert findings(text) == found, text


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"  ", b"\t"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"// ", "// é😀 ".encode()),
        lambda data: data.replace(b"// ", b"// \xe9\xff\0 "),
    ],
    ids=["bom", "crlf", "cr", "tabs", "no final newline", "non-ascii", "stray bytes"],
)
def test_files_as_people_save_them(save):
    for sample in SAMPLES:
        data = sample.read_bytes()
        clean, saved = (
            [(each.message, each.start.line) for each in check(text)] for text in (data, save(data))
        )
        assert saved == clean
