"""--fix, --unsafe-fixes and --diff."""

import errno
import os
import subprocess

import pytest

import dllint
from tests.helpers import (
    COMMAND,
    LINUX,
    X86,
    dense,
    environment,
    module,
    nest,
    run,
    spec,
    tool,
    using,
)

OLD = nest("#dlti.dl_entry<i64, dense<64> : vector<2xi32>>")
NEW = OLD.replace("xi32", "xi64")


@pytest.mark.parametrize(
    ("release", "before", "after"),
    [
        (22, "index = 8, index = 8, index = 8", "index = 8"),
        (22, "index = 8, // one\n  index = 8 // two\n", "index = 8 // one\n   // two\n"),
        (
            22,
            "index = 8,\n  index = 8,\n  f32 = dense<32> : vector<1xi32>",
            "index = 8,\n  f32 = dense<32> : vector<1xi64>",
        ),
        (
            22,
            'i8 = dense<"0x0800000010000000"> : vector<2xi32>',
            "i8 = dense<[8, 16]> : vector<2xi64>",
        ),
        (
            22,
            "!llvm.ptr<i8, 3> = dense<32> : vector<3xi32>",
            "!llvm.ptr<3> = dense<32> : vector<3xi64>",
        ),
        (19, "index = 8, index = 8", "#dlti.dl_entry<index, 8>"),
        (19, "index // why\n = 8", "#dlti.dl_entry<index // why\n , 8>"),
        (16, "i8 = dense<8> : tensor<2xi64>", "#dlti.dl_entry<i8, dense<8> : tensor<2xi32>>"),
    ],
)
def test_safe_fixes(cli, write, release, before, after):
    path = write("a.mlir", nest(before))
    assert cli("--fix", "--mlir-version", release, path)[:2] == (0, "")
    assert path.read_text() == nest(after)


BIG_ENDIAN = 'llvm.target_triple = "mips-linux-gnu"'
MIPS_SPEC = dllint.convert("spec", triple="mips-linux-gnu").text
STORE = "llvm.store %a, %b : i32, !llvm.ptr"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (nest('"dlti.endianess" = "big"'), nest('"dlti.endianness" = "big"')),
        (
            nest("f64 = dense<[4, 8]> : vector<2xi64>"),
            nest("f64 = dense<[32, 64]> : vector<2xi64>"),
        ),
        (
            nest("!llvm.ptr = dense<[32, 4, 4]> : vector<3xi64>"),
            nest("!llvm.ptr = dense<[32, 32, 32]> : vector<3xi64>"),
        ),
        (module(LINUX, 'llvm.data_layout = "E"'), module(LINUX, f'llvm.data_layout = "{X86}"')),
        (
            module(LINUX, body=using("i8, i64")),
            module(
                LINUX,
                f'llvm.data_layout = "{X86}"',
                f"dlti.dl_spec = {dllint.convert('spec', string=X86).text}",
                body=using("i8, i64"),
            ),
        ),
        (
            module(BIG_ENDIAN, body=STORE),
            module(BIG_ENDIAN, f"dlti.dl_spec = {MIPS_SPEC}", body=STORE),
        ),
        (
            nest(
                "f32 = dense<4> : vector<1xi64>, f64 = dense<8> : vector<1xi64>, i8 = "
                "dense<8> : vector<1xi64>"
            ),
            nest(
                "f32 = dense<32> : vector<1xi64>, f64 = dense<64> : vector<1xi64>, i8 = "
                "dense<8> : vector<1xi64>"
            ),
        ),
        (
            "#a = dense<8> : vector<2xi32>\n" + nest('i8 = #a, "acme.tile" = #a'),
            "#a = dense<8> : vector<2xi64>\n" + nest('i8 = #a, "acme.tile" = #a'),
        ),
        (
            module(BIG_ENDIAN, spec(""), body=STORE),
            module(BIG_ENDIAN, spec('"dlti.endianness" = "big"'), body=STORE),
        ),
        (
            "#r = #cir.record_layout<align_in_bytes = 4, can_pass_in_registers = false, "
            "has_trivial_destructor = true>",
            "#r = #cir.record_layout<arg_passing_kind = cannot_pass_in_regs, "
            "has_trivial_dtor = true, record_align = 4>",
        ),
        # The program uses this alias too.
        (
            f"#a = dense<8> : vector<2xi32>\n{nest('i8 = #a')}acme.constant #a",
            f"#a = dense<8> : vector<2xi64>\n{nest('i8 = #a')}acme.constant #a",
        ),
    ],
)
def test_unsafe_fixes(cli, write, before, after):
    path = write("a.mlir", before)
    assert cli("--fix", path)[0] == 1
    assert path.read_text() == before
    assert cli("--fix", "--unsafe-fixes", path)[0] == 0
    assert path.read_text() == after


def test_an_alias_with_several_uses_is_changed_once(cli, write):
    aliases = (
        "#v = dense<64> : vector<2xi32>\n#e = #dlti.dl_entry<f32, dense<32> : vector<2xi32>>\n"
    )
    text = aliases + nest("f64 = #v, i64 = #v, #e") + nest("f64 = #v, #e")
    path = write("a.mlir", text)
    assert cli("--fix", path)[0] == 0
    assert path.read_text() == text.replace("xi32", "xi64")


def test_a_spec_that_two_targets_share_gains_no_endianness(cli, write):
    users = (module(triple, "dlti.dl_spec = #l", body=STORE) for triple in (LINUX, BIG_ENDIAN))
    text = f"#l = #dlti.dl_spec<index = 32>\n{''.join(users)}"
    path = write("a.mlir", text)
    assert "[missing-layout]" in cli("--unsafe-fixes", path)[1]
    assert path.read_text() == text


def test_a_string_that_two_targets_share_is_left_alone(cli, write):
    users = (module(triple, "llvm.data_layout = #l") for triple in (LINUX, BIG_ENDIAN))
    status, _, err = cli("--unsafe-fixes", write("a.mlir", f'#l = "{X86}"\n{"".join(users)}'))
    assert (status, err) == (1, "")


@pytest.mark.parametrize(
    "more", [[], [spec("index = 32")], [spec("i32 = dense<32> : vector<2xi64>")]]
)
def test_adding_a_layout_leaves_no_new_finding(cli, write, more):
    path = write("a.mlir", module(BIG_ENDIAN, *more, body=f"{STORE}\n{using('i8, i8, ptr, i64')}"))
    assert cli("--unsafe-fixes", path)[:2] == (0, "")


def test_only_its_own_bytes_change(cli, write, tmp_path):
    def saved(text):
        return b"\xef\xbb\xbf// \xff\r\n" + text.replace("\n", "\r\n").rstrip().encode()

    path = write("real/a.mlir", saved(OLD))
    path.chmod(0o751)
    (tmp_path / "link.mlir").symlink_to(path)
    assert cli("--fix", "link.mlir") == (0, "", "Fixed 1 finding in 1 file.\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved(NEW), 0o751)
    assert (tmp_path / "link.mlir").is_symlink()


def test_a_failed_write_leaves_the_original(cli, write, monkeypatch, tmp_path):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    path = write("a.mlir", OLD)
    status, out, err = cli("--fix", path)
    assert (status, path.read_text(), list(tmp_path.iterdir())) == (2, OLD, [path])
    assert "No space left" in err
    assert "version-mismatch" in out


def test_diff_writes_nothing(cli, write):
    path = write("a.mlir", OLD)
    status, out, _ = cli("--diff", "a.mlir")
    assert (status, path.read_text()) == (1, OLD)
    assert f"-{OLD.splitlines()[0]}\n+{NEW.splitlines()[0]}\n" in out


def test_negative_tests_are_never_touched(cli, write):
    negative = f"// expected-error @below {{{{i64}}}}\n{OLD}// -----\n"
    path = write("a.mlir", negative + OLD)
    assert cli("--fix", "--report-expected", path)[0] == 1
    assert path.read_text() == negative + NEW


def test_stale_check_lines_are_pointed_out(cli, write):
    write(
        "a.mlir", f"// CHECK: vector<2xi32>\n// CHECK-SAME: i64, dense<64>  : vector<2xi32>\n{OLD}"
    )
    notes = [line for line in cli("--fix", "a.mlir")[2].splitlines() if "CHECK" in line]
    assert notes == [
        "a.mlir:2:1: note: this CHECK line quotes `dense<64> : vector<2xi32>`, which a fix changed"
    ]


def test_standard_input_is_fixed_to_standard_output(tmp_path):
    done = run("--fix", "-", stdin=OLD + nest("index = 0"), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, NEW + nest("index = 0"))
    assert "invalid-width" in done.stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (nest("i64 = 64"), nest(f"i64 = {dense(64)}")),
        (nest(f"i8 = {dense(16)}"), nest(f"i8 = {dense(8, 16)}")),
        (nest('"dlti.stack_alignment" = "64"'), nest('"dlti.stack_alignment" = 64')),
        (nest('"dlti.endianness" = big'), nest('"dlti.endianness" = "big"')),
        (nest('"llvm.endianness" = "big"'), nest('"dlti.endianness" = "big"')),
        (nest("!llvm.array<1 x i8> = 1, index = 8"), nest("index = 8")),
        (nest('"a.k" = 5 : ui64', '"a.k" = 5'), nest('"a.k" = 5 : ui64', '"a.k" = 5 : ui64')),
        (
            nest('"dlti.alloca_memory_space" = 0', '"dlti.alloca_memory_space" = 5'),
            nest("", '"dlti.alloca_memory_space" = 5'),
        ),
        (
            module(LINUX, spec(f"i64 = {dense(32)}")),
            module(LINUX, spec("i64 = dense<64> : vector<2xi64>")),
        ),
        (
            module('llvm.data_layout = "p:32:32"', body="%0 = memref.alloc() : memref<4xi8>"),
            module(
                'llvm.data_layout = "p:32:32"',
                spec("index = 32 : i64"),
                body="%0 = memref.alloc() : memref<4xi8>",
            ),
        ),
        (
            nest("i64 = [32, // the ABI's\n 64]"),
            nest(f"i64 = {dense(32, 64)} // the ABI's\n"),
        ),
    ],
)
def test_exact_help_is_a_fix(cli, write, before, after):
    path = write("a.mlir", before)
    assert cli("--unsafe-fixes", path)[0] == 0
    assert path.read_text() == after


def test_a_save_made_meanwhile_is_kept(cli, write, monkeypatch):
    path = write("a.mlir", OLD)
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text("// saved\n"))
    status, _, err = cli("--fix", path)
    assert (status, path.read_text(), "saved while" in err) == (2, "// saved\n", True)


@pytest.mark.parametrize("arguments", [("-m", "u:12345:rw", "a.mlir"), ("-dm", "u:12345:rw", ".")])
def test_permissions_stay_as_they_were(cli, write, arguments):
    write("a.mlir", OLD).chmod(0o640)
    if subprocess.run([tool("setfacl"), *arguments]).returncode:
        pytest.skip("this file system has no ACLs")
    before = subprocess.check_output([tool("getfacl"), "a.mlir"])
    assert cli("--fix", "a.mlir")[0] == 0
    assert subprocess.check_output([tool("getfacl"), "a.mlir"]) == before


@pytest.mark.parametrize("data", [b"ML\xefR\x01\0", b"module {" * 2000 + OLD.encode()])
def test_refused_standard_input_is_passed_on(data):
    done = subprocess.run(
        [*COMMAND, "--fix", "-"], input=data, capture_output=True, env=environment()
    )
    assert (done.returncode, done.stdout) == (2, data)


@pytest.mark.parametrize("name", ["a b.mlir", 'a"\tb.mlir'])
@pytest.mark.parametrize("gap", [0, 6, 7, 20])
def test_the_diff_applies(cli, write, name, gap):
    twice = nest("index = 8,\n  index = 8,\n  f32 = dense<4> : vector<1xi32>")
    text = OLD + "// gap\n" * gap + twice + OLD.rstrip()
    patched, fixed = write(name, text), write("fixed.mlir", text)
    assert cli("--diff", "--unsafe-fixes", "--output", "out.diff", name)[:2] == (1, "")
    subprocess.run([tool("patch"), "-p0", "--batch", "--fuzz=0", "-i", "out.diff"], check=True)
    cli("--unsafe-fixes", fixed)
    assert patched.read_text() == fixed.read_text() != text


def test_an_xfail_test_is_never_fixed(cli, write):
    path = write("a.mlir", f"// RUN: opt %s\n// XFAIL: *\n{OLD}{nest('index = 0')}")
    status, out, _ = cli("--fix", "--format", "concise", path)
    assert (status, out.count("\n"), OLD in path.read_text()) == (1, 1, True)
    assert "[version-mismatch]" in out
