"""`--link`, `[[programs]]` and bitcode on the command line."""

import json
import random

import pytest

import dllint
from tests.helpers import X86, run
from tests.unit.test_link import field, ll, passing, taking

CALLER = passing("%s", "%s = type { i32, i32, i64 }")
CALLEE = taking(*field(2), types=["%s = type { i32, i64, i32 }"])
PROGRAM = '[[programs]]\npaths = ["host/*.ll", "build/runtime/*"]\n'
SHORT_SLOT = ll("define void @clear() {\n%p = alloca i8\nstore i16 0, ptr %p, align 1\nret void\n}")


@pytest.fixture
def project(write):
    write("dllint.toml", PROGRAM)
    write(".gitignore", "build/\n")
    write("host/caller.ll", CALLER)
    write("build/runtime/callee.ll", CALLEE)


def bitcode(text):
    binding = pytest.importorskip("llvmlite.binding")
    return binding.parse_assembly(text, binding.create_context()).as_bitcode()


def diagnostics(out):
    return json.loads(out)["diagnostics"]


def test_files_stay_apart_without_the_flag(cli, write):
    paths = write("a.ll", CALLER), write("b.ll", CALLEE)
    assert (cli(*paths)[0], cli("--link", *paths)[0]) == (0, 1)


def test_the_two_structs_are_drawn(cli, write, matches_file):
    write("a.ll", CALLER), write("b.ll", CALLEE)
    matches_file("tests/cli/snapshots/link.txt", cli("--link")[1])


@pytest.mark.parametrize("name", ["full", "concise", "json", "sarif", "github", "gitlab"])
def test_a_note_names_the_other_file(cli, project, name):
    status, out, _ = cli("--format", name, "host/caller.ll")
    assert status == 1
    assert "build/runtime/callee.ll" in out


@pytest.mark.parametrize(
    "named", [["host/caller.ll"], ["build/runtime/callee.ll"], ["."], ["./host", "build"]]
)
def test_a_finding_is_reported_once_whichever_member_is_named(cli, project, named):
    (found,) = diagnostics(cli("--format=json", *named)[1])
    assert found["path"].endswith("host/caller.ll")


def test_the_other_members_findings_are_their_own(cli, project, write):
    write("host/other.ll", SHORT_SLOT)
    write("host/third.ll", ll())
    assert cli("host/third.ll") == (0, "", "Linked 4 modules: compared 1 call.\n")


def test_standard_input_stands_for_its_file(project, tmp_path):
    arguments = "--stdin-filename", "build/runtime/callee.ll"
    assert run(*arguments, cwd=tmp_path, stdin=CALLEE).returncode == 1
    assert run(*arguments, cwd=tmp_path, stdin=taking()).returncode == 0


def test_the_api_reads_the_other_members(project, tmp_path):
    settings, path = dllint.load_settings(search_from=tmp_path), str(tmp_path / "host/caller.ll")
    assert len(dllint.check_paths([path], settings=settings).diagnostics) == 1
    assert len(dllint.check_text(CALLER, path, settings=settings)) == 1
    assert dllint.check_text(ll(), path, settings=settings) == []


def test_a_suppression(cli, project, write):
    comment = "; dllint: ignore[link-struct-mismatch]\ncall void"
    write("host/caller.ll", CALLER.replace("call void", comment))
    for named in ("host", "build"):
        assert cli("--extend-select=unused-suppression", named)[0] == 0
    assert cli("--extend-select=unused-suppression", "--config=/dev/null", "host")[0] == 0
    write("build/runtime/callee.ll", taking())
    assert "unused-suppression" in cli("--extend-select=unused-suppression", "host")[1]


def test_a_baseline(cli, project, write, tmp_path):
    write("host/caller.ll", CALLER + SHORT_SLOT.split("\n", 2)[2])
    assert "holds 2 findings" in cli("--write-baseline=known.json", "host")[2]
    before = (tmp_path / "known.json").read_text()
    for flags in (["host"], ["build"], ["--config=/dev/null", "host"]):
        status, _, err = cli("--baseline=known.json", "--prune-baseline", *flags)
        assert (status, "no longer" in err) == (0, False)
    assert (tmp_path / "known.json").read_text() == before


def test_a_member_that_cannot_be_read_costs_the_baseline_nothing(cli, project, write, tmp_path):
    cli("--write-baseline=known.json", "host")
    before = (tmp_path / "known.json").read_text()
    write("build/runtime/callee.ll", b"\0\0")
    assert cli("--baseline=known.json", "--prune-baseline", "host")[0] == 2
    assert (tmp_path / "known.json").read_text() == before


def test_other_spellings_of_a_member(cli, project, write, tmp_path):
    (tmp_path / "linked").symlink_to("host")
    write("dllint.toml", PROGRAM.replace('"host', '"./host'))
    assert len(diagnostics(cli("--format=json", "linked/caller.ll")[1])) == 1


def test_a_pattern_that_matches_nothing_says_so(cli, project, tmp_path):
    (tmp_path / "build/runtime/callee.ll").unlink()
    status, _, err = cli("host")
    assert status == 2
    assert "build/runtime/*" in err


def test_many_members_are_shared_among_processes(cli, write):
    for number in range(300):
        write(f"m{number}.ll", CALLER.replace("@f(", f"@f{number}("))
    write("z.ll", CALLEE)
    _, out, err = cli("--link", "--format=json")
    assert (len(diagnostics(out)), "compared 300 calls" in err) == (1, True)


def test_bitcode_in_every_command(cli, write):
    path = write("a.bc", bitcode(SHORT_SLOT + CALLEE.split("\n", 2)[2]))
    status, out, _ = cli("--format=concise", path)
    assert (status, "out-of-bounds-access" in out, "in @clear" in out) == (1, True, True)
    assert "24 bytes" in cli("query", path, "%s")[1]
    assert "24 bytes" in cli("show", "--structs", path)[1]
    assert cli("diff", path, f"string:{X86}")[0] == 0
    assert "#dlti.dl_spec" in cli("convert", path, "--to=spec")[1]
    assert len(dllint.check_text(path.read_bytes())) == 1


def test_bitcode_is_never_fixed(cli, write):
    data = bitcode(ll(layout=X86.replace("e-m", "E-m")))
    path = write("a.bc", data)
    status, out, _ = cli("--unsafe-fixes", "--format=json", path)
    assert (status, diagnostics(out)[0]["fix"], path.read_bytes()) == (1, None, data)


def test_a_folders_bitcode_is_taken_only_for_a_program(cli, write):
    write("a.ll", CALLER), write("b.bc", bitcode(CALLEE))
    status, _, err = cli(".")
    assert (status, "Skipped 1 file of LLVM bitcode" in err) == (0, True)
    assert cli("--link")[::2] == (1, "Linked 2 modules: compared 1 call.\n")
    write("dllint.toml", '[[programs]]\npaths = ["a.ll", "*.bc"]')
    assert cli(".")[::2] == (1, "Linked 2 modules: compared 1 call.\n")


def test_damaged_bitcode_stops_no_other_file(cli, write):
    whole, rng = bitcode(CALLEE), random.Random(0)
    write("a.ll", CALLER), write("z.bc", whole), write("cut.bc", whole[:200])
    for number in range(12):
        data = bytearray(bitcode(SHORT_SLOT.replace("define ", "define internal ")))
        data[rng.randrange(40, len(data))] ^= 0xFF
        write(f"flipped{number}.bc", bytes(data))
    status, out, err = cli("--link", "--format=concise")
    assert (status, "link-struct-mismatch" in out, "internal" in err) == (2, True, False)
    assert "cut.bc: this is LLVM bitcode; it is damaged" in err


def test_without_the_extra_the_error_says_what_to_install(cli, write, monkeypatch):
    monkeypatch.setattr("dllint.inputs.bitcode.find_spec", lambda name: None)
    status, _, err = cli(write("a.bc", b"BC\xc0\xde"))
    assert (status, "dllint[bitcode]" in err) == (2, True)
