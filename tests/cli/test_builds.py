"""`--link` takes what a build has: C and C++ files, objects of bitcode, and archives of them."""

import json
import os

import pytest

from tests.differential.llvm import output
from tests.helpers import tool

JOB = """struct job { int id;
#ifdef COSTED
long cost;
#endif
char *name; };
int first(struct job *);
"""
MAIN = '#include "job.h"\nint main(void) {\n  struct job job = {1};\n  return first(&job);\n}\n'
FIRST = '#include "job.h"\nint first(struct job *job) { return job ? *job->name : 0; }\n'
COSTED = f"#define COSTED\n{FIRST}"


@pytest.fixture(autouse=True)
def _project(write, monkeypatch):
    monkeypatch.setenv("DLLINT_CLANG", tool("clang-22"))
    write("job.h", JOB), write("main.c", MAIN), write("first.c", FIRST), write("costed.c", COSTED)


@pytest.fixture
def build(tmp_path):
    pytest.importorskip("llvmlite")

    def run(name, *arguments):
        output(f"{name}-22", *arguments, cwd=tmp_path)

    return run


def findings(out):
    return [(it["rule"], it["path"], it["start"]["line"]) for it in json.loads(out)["diagnostics"]]


def test_a_finding_lies_in_the_source_and_nothing_is_left(cli, tmp_path):
    before = sorted(os.listdir(tmp_path))
    status, out, _ = cli(
        "--link", "main.c", "costed.c", "--format=json", "--cflags", "-MD -save-temps"
    )
    assert (status, findings(out)) == (1, [("link-struct-mismatch", "main.c", 4)])
    assert "job (from job.h:1) has name at offset 8 in main.c, but in costed.c" in out
    assert sorted(os.listdir(tmp_path)) == before
    assert cli("--link", "main.c", "first.c") == (0, "", "Linked 2 modules: compared 1 call.\n")


def test_the_flags_are_for_every_source(cli):
    assert cli("--link", "main.c", "costed.c", "--cflags", "-DCOSTED=")[0] == 0
    assert cli("main.c", "--cflags=-DCOSTED")[0] == 2


def test_a_comment_in_the_source_suppresses(cli, write):
    write("main.c", MAIN.replace("(&job);", "(&job); // dllint: ignore[link-struct-mismatch]"))
    assert cli("--link", "main.c", "costed.c")[0] == 0


@pytest.mark.parametrize("name", ["-o.c", "@flags.c"])
def test_a_name_is_no_flag(name, cli, write):
    write(name, MAIN), write("flags.c", "--no-such-flag")
    _, out, _ = cli("--link", "--format=json", "costed.c", "--", name)
    assert findings(out) == [("link-struct-mismatch", name, 4)]


def test_a_failure_of_clang_shows_its_command_and_its_errors(cli, write):
    write("main.c", '#include "absent.h"\n')
    status, _, err = cli("--link", "main.c", "first.c")
    assert (status, "the command is: " in err, "'absent.h' file not found" in err) == (
        2,
        True,
        True,
    )


def test_without_clang(cli, monkeypatch):
    monkeypatch.delenv("DLLINT_CLANG")
    monkeypatch.setenv("PATH", "")
    status, _, err = cli("--link", "main.c", "first.c")
    assert (status, "there is no clang on PATH" in err) == (2, True)


def test_one_struct_is_one_finding_that_names_the_odd_file(cli, write):
    others = [write(f"m{at}.c", MAIN.replace("main", f"m{at}")).name for at in range(4)]
    _, out, _ = cli("--link", "--format=json", "main.c", "costed.c", *others)
    (found,) = json.loads(out)["diagnostics"]
    assert "in costed.c, but in m0.c and 4 other files it" in found["message"]


@pytest.mark.parametrize("kind", ["rc", "rcT", "rc --format=bsd"])
@pytest.mark.parametrize(
    ("order", "status"), [(["first.o", "costed.o"], 0), (["costed.o", "first.o"], 1)]
)
def test_only_the_members_of_an_archive_that_are_needed_count(kind, order, status, cli, build):
    build("clang", "-flto", "-c", "main.c", "first.c", "costed.c")
    build("llvm-ar", *kind.split(), "libjob.a", *order)
    got, out, err = cli("--link", "main.o", "libjob.a")
    assert (got, "libjob.a(costed.o)" in out, "Linked 2 modules" in err) == (
        status,
        bool(status),
        True,
    )


def test_a_folder_and_a_program_take_bitcode_under_any_suffix(cli, build, write, tmp_path):
    (tmp_path / "build").mkdir()
    build("clang", "-flto=thin", "-g", "-O2", "-c", "main.c", "-o", "build/main.c.o")
    build("clang", "-flto", "-g", "-O2", "-c", "costed.c", "-o", "costed.o")
    build("clang", "-c", "first.c", "-o", "build/native.o")
    build("llvm-ar", "rc", "build/libjob.a", "costed.o")
    status, _, err = cli("--link", "build")
    assert (status, "Skipped 1 native object" in err) == (1, True)
    write("dllint.toml", '[[programs]]\npaths = ["build/*"]\n')
    assert cli("build/main.c.o")[0] == 1


@pytest.mark.parametrize("is_repository", [False, True])
def test_objects_that_git_ignores_are_linked(is_repository, cli, build, write, tmp_path):
    write("out/.gitignore", "*.o\nold/\n")
    (tmp_path / "out/old").mkdir()
    if is_repository:
        output("git", "init", cwd=tmp_path)
    for source, name in ("main", "main"), ("costed", "costed"), ("main", "old/main"):
        build("clang", "-flto", "-c", f"{source}.c", "-o", f"out/{name}.o")
    status, _, err = cli("--link", "out")
    assert (status, "Linked 2 modules" in err) == (1, True)


@pytest.mark.parametrize("named", ["first.o", "libjob.a"])
def test_a_native_object_that_is_named(named, cli, build):
    build("clang", "-c", "first.c")
    build("llvm-ar", "rc", "libjob.a", "first.o")
    status, _, err = cli("--link", "main.c", named)
    assert (status, "compile it with clang -flto" in err) == (2, True)


def test_an_archive_that_is_cut_short(cli, write):
    write("libjob.a", b"!<arch>\nfirst.o/")
    assert cli("--link", "main.c", "libjob.a")[0] == 2


def test_an_empty_archive_that_is_named(cli, write):
    write("libjob.a", b"!<arch>\n")
    status, _, err = cli("--link", "main.c", "libjob.a")
    assert (status, "not empty" in err) == (2, True)


def test_a_baseline_keeps_a_finding_whose_partner_in_c_is_emptied(cli, write):
    linked = "--link", "main.c", "costed.c"
    assert cli(*linked, "--write-baseline=known.json")[0] == 0
    write("costed.c", "")
    assert cli(*linked, "--baseline=known.json", "--prune-baseline")[0] == 2
    write("costed.c", COSTED)
    assert cli(*linked, "--baseline=known.json")[0] == 0


def test_a_baseline_keeps_a_finding_in_an_archive(cli, build, tmp_path):
    build("clang", "-flto", "-c", "main.c", "costed.c")
    build("llvm-ar", "rc", "libmain.a", "main.o", "costed.o")
    assert cli("--link", "libmain.a", "--write-baseline=known.json")[0] == 0
    cli("first.c", "--baseline=known.json", "--prune-baseline")
    assert cli("--link", "libmain.a", "--baseline=known.json")[0] == 0
    assert "libmain.a(main.o)" in (tmp_path / "known.json").read_text()


@pytest.mark.parametrize(
    ("ours", "theirs", "status"),
    [
        ("int low, high;", "int high, low;", 1),
        ("int low, high;", "int least, most;", 0),
        ("int low, reserved[3];", "int low, high; float scale[2];", 0),
        ("int low : 3, high : 5;", "int low : 4, high : 4;", 1),
        ("char low; long high;", "char low, flag; long high;", 1),
        ("long opaque[8];", "int low; long high;", 0),
        ("long opaque[1];", "int low; long high;", 1),
        ("char name[64];", "char name[32];", 1),
        ("int length; char data[1];", "int length; char data[];", 0),
        ("int length; float *data;", "int length; double *data;", 1),
        ("int length; char *data;", "int length; double *data;", 0),
        ("union { int low; char c; } u;", "union { int low; long n; } u;", 1),
    ],
)
def test_members_are_compared_by_name_and_place(ours, theirs, status, cli, write):
    write(
        "a.c",
        f"struct s {{ {ours} }}; void f(struct s *); void g() {{ struct s t; f(&t); }}",
    )
    write("b.c", f"struct s {{ {theirs} }} kept; void f(struct s *p) {{ kept = *p; }}")
    assert cli("--link", "a.c", "b.c")[0] == status


@pytest.mark.parametrize("flags", [["-O0"], ["-O0", "-g"]])
@pytest.mark.parametrize(("body", "status"), [("o->inner->n", 1), ("((struct inner *)mine)->n", 0)])
def test_a_struct_behind_a_pointer_in_another(flags, body, status, cli, build, write):
    outer = "struct outer { struct inner *inner; }; int f(struct outer *);"
    write(
        "a.c",
        f"struct inner {{ int n; }}; {outer}"
        "int g(struct outer *o) { o->inner->n = 1; return f(o); }",
    )
    write(
        "b.c",
        f"struct inner {{ long m; int n; }}; {outer} static long mine[2];"
        f"int f(struct outer *o) {{ return !o->inner + {body}; }}",
    )
    build("clang", *flags, "-S", "-emit-llvm", "a.c", "b.c")
    assert cli("--link", "a.ll", "b.ll")[0] == status


@pytest.mark.parametrize(
    ("user", "owner"),
    [
        ("int f(void); int g() { return f(); }", "int f = 1;"),
        ("extern int f; int *p = &f;", "void f() {}"),
    ],
)
def test_a_function_that_is_taken_for_a_global_is_counted(user, owner, cli, write):
    write("a.c", user), write("b.c", owner)
    assert "skipped 1 symbol that is a function in one module" in cli("--link", "a.c", "b.c")[2]


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [
        ("float *p", "double *p", "argument 0 of @f points to float (4 bytes) in a.c, but in b.c"),
        ("int (*p)[4]", "int (*p)[8]", "it points to int[8] (32 bytes)"),
        ("int (*p)[4]", "int *p", ""),
        ("void *p", "double *p", ""),
        ("long *p", "double *p", ""),
    ],
)
def test_the_numbers_behind_a_pointer(ours, theirs, said, cli, write):
    write("a.c", f"void f({ours}); void g(void *p) {{ f(p); }}")
    write("b.c", f"void f({theirs}) {{}}")
    status, out, _ = cli("--link", "a.c", "b.c")
    assert (status, said in out) == (bool(said), True)


def test_an_allocators_struct_has_the_name_of_its_users(cli, write):
    write(
        "a.c",
        "struct node { int key; }; void *get(void); void f() { ((struct node *)get())->key++; }",
    )
    write(
        "b.c",
        "static struct node { struct node *next; } *spare;"
        "void *get(void) { struct node *first = spare; spare = first->next; return first; }",
    )
    assert cli("--link", "a.c", "b.c")[0] == 0


def test_an_object_is_followed_through_three_modules(cli, write):
    write(
        "a.c",
        "void b(long *); static void a(long *p) { b(p); } int main() { long two[2]; a(two); }",
    )
    write("b.c", "void c(long *); void b(long *p) { c(p + 1); }")
    write("c.c", "void c(long *p) { p[1] = 0; }")
    _, out, _ = cli("--link", "a.c", "b.c", "c.c")
    assert "the called @a's store touches 8 bytes at offset 16, but %two has 16 bytes" in out


def test_a_class_whose_debug_info_has_only_its_size(cli, build, write):
    """Clang describes the members only where a constructor is compiled."""
    write("pool.h", "struct Pool { Pool();\n#ifdef COSTED\nlong cost;\n#endif\nlong used; };\n")
    write("a.cpp", '#include "pool.h"\nlong used() { Pool pool; return pool.used; }')
    write("b.cpp", '#define COSTED\n#include "pool.h"\nPool::Pool() { cost = used = 0; }')
    build("clang", "-O2", "-g", "-S", "-emit-llvm", "a.cpp", "b.cpp")
    assert "Pool (from pool.h:1) is 8 bytes in a.ll, but in b.ll it is 16" in cli("--link")[1]
