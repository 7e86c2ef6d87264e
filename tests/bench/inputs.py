"""Generates the benchmark's inputs."""

import random
import subprocess

import dllint
from tests.differential.test_real_code import RUST_PROGRAMS

TRIPLE = "x86_64-unknown-linux-gnu"
# A short spec makes dllint read every struct in the body; a compiler's full one need not.
SHORT_SPEC = ", ".join(f"i{bits} = dense<{bits}> : vector<2xi64>" for bits in (8, 16, 32, 64))
MEMBERS = ("i8", "i16", "i32", "i64", "f32", "f64", "ptr", "array<3 x i16>")
RECORD = (
    "#cir.record_layout<arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, "
    "record_align = 4>"
)


def module(spec, body):
    return (
        f'module attributes {{dlti.dl_spec = {spec}, llvm.target_triple = "{TRIPLE}"}} '
        f"{{\n{body}}}\n"
    )


def compiler_spec(variant=0):
    """18 entries. Variants differ in the pointer size of one made-up address space."""
    extra = f"!llvm.ptr<{variant + 1}> = dense<64> : vector<4xi64>, "
    return dllint.convert("spec", triple=TRIPLE).text.replace("<", f"<{extra}", 1)


def functions(size):
    """About `size` bytes of LLVM-dialect functions, over 200 distinct structs."""
    rng = random.Random(0)
    structs = [
        f'!llvm.struct<"s{n}", ({", ".join(rng.choices(MEMBERS, k=4))})>' for n in range(200)
    ]
    pieces, length = [], 0
    while length < size:
        lines = [f"  llvm.func @f{len(pieces)}(%p: !llvm.ptr, %v0: i64) -> i64 {{"]
        for n in range(6):
            struct = rng.choice(structs)
            lines += [
                f"    %s{n} = llvm.alloca %v0 x {struct} {{alignment = 8 : i64}} : (i64) "
                "-> !llvm.ptr",
                f"    %g{n} = llvm.getelementptr %p[%v{n}, 1] : (!llvm.ptr, i64) -> "
                f"!llvm.ptr, {struct}",
                f"    %l{n} = llvm.load %g{n} {{alignment = 8 : i64}} : !llvm.ptr -> i64",
                f"    %v{n + 1} = llvm.add %l{n}, %v{n} : i64",
                f"    llvm.store %v{n + 1}, %s{n} : i64, !llvm.ptr",
            ]
        pieces.append("\n".join([*lines, "    llvm.return %v6 : i64", "  }\n"]))
        length += len(pieces[-1])
    return "".join(pieces)


def sums(count):
    steps = "".join(f"  %v{n + 1} = arith.addi %v{n}, %v{n} : i64\n" for n in range(count))
    return f"func.func @f(%v0: i64) -> i64 {{\n{steps}  return %v{count} : i64\n}}\n"


def ops(size):
    return module(f"#dlti.dl_spec<{SHORT_SPEC}>", functions(size))


def varied_ops(count):
    """Each function has a name, a string and a slot's size of its own, as in real code."""
    function = """llvm.func @fN(%p: !llvm.ptr, %i: i64) -> i64 attributes {acme.origin = "fN"} {
  %n = llvm.mlir.constant(N : i64) : i64
  %slot = llvm.alloca %n x i64 {alignment = 8 : i64} : (i64) -> !llvm.ptr
  %at = llvm.getelementptr inbounds %p[%i, 2] : (!llvm.ptr, i64) -> !llvm.ptr, STRUCT
  %old = llvm.load %at {alignment = 8 : i64} : !llvm.ptr -> i64
  %new = llvm.mul %old, %n : i64
  llvm.store %new, %slot {alignment = 8 : i64} : i64, !llvm.ptr
  llvm.return %new : i64
}
""".replace("STRUCT", "!llvm.struct<(ptr, i32, i64)>")
    return module(compiler_spec(), "".join(function.replace("N", str(n + 1)) for n in range(count)))


def _output(*command, text=None):
    return subprocess.check_output(command, input=text, text=True, stderr=subprocess.DEVNULL)


def real_c(level):
    """Debian's stb libraries in one unit, as LLVM IR."""
    names = ("image", "image_write", "truetype", "image_resize", "sprintf", "vorbis")
    source = "".join(
        f"#define STB_{name.upper()}_IMPLEMENTATION\n#include <stb/stb_{name}.h>\n"
        for name in names
    )
    return _output("clang-22", level, "-S", "-emit-llvm", "-xc", "-o-", "-", text=source)


def real_cpp(level):
    """The largest file of Debian's googletest."""
    root = "/usr/src/googletest/googletest"
    flags = [level, "-S", "-emit-llvm", f"-I{root}", f"-I{root}/include"]
    return _output("clang-22", *flags, "-o-", f"{root}/src/gtest.cc")


def real_rust(*flags):
    """Not optimised, with the instances of the standard library's generics that it needs."""
    flags = [*flags, "--edition=2021", "--crate-type=lib", "--emit=llvm-ir=-"]
    return _output("rustc", *flags, "-", text="\n".join(RUST_PROGRAMS))


def imported(llvm_ir):
    return _output("mlir-translate-22", "--import-llvm", text=llvm_ir)


def generic(text):
    return _output("mlir-opt-22", "--mlir-print-op-generic", text=text)


def linked_module(number, count):
    """As small as one can be while it takes a struct, passes one, and uses another's global."""

    def struct(index):
        members = random.Random(index).choices(("i8", "i32", "i64", "double", "ptr"), k=4)
        return f"%struct.s{index} = type {{ {', '.join(members)} }}"

    other = (number + 1) % count
    return f"""target datalayout = "{dllint.convert("string", triple=TRIPLE).text}"
{struct(number)}
{struct(other)}
@g{number} = global [4 x i64] zeroinitializer, align 16
@g{other} = external global [4 x i64], align 16
declare i8 @f{other}(ptr, i64)
define i8 @f{number}(ptr %p, i64 %n) {{
  %own = alloca %struct.s{other}, align 8
  %at = getelementptr inbounds %struct.s{number}, ptr %p, i32 0, i32 2
  %field = load i8, ptr %at
  %first = load i64, ptr @g{other}, align 8
  %result = call i8 @f{other}(ptr %own, i64 %first)
  ret i8 %result
}}
"""


def hex_constants(size):
    count, digits = 10, random.Random(0).randbytes(size // 20).hex().upper()
    type_ = f"{len(digits) // 2}xi8"
    body = "".join(
        f'  memref.global constant @w{n} : memref<{type_}> = dense<"0x{n:02}{digits[2:]}">\n'
        for n in range(count)
    )
    return module(compiler_spec(), body)


def _spec_of(items):
    return f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{items}>}} {{}}"


def _siblings(count, separator, entry="index = {}"):
    modules = separator.join(_spec_of(entry.format(8 + n % 57)) for n in range(count))
    return f'module attributes {{dlti.dl_spec = #dlti.dl_spec<"acme.k" = 0>}} {{ {modules} }}\n'


def _aliases(count):
    chain = "".join(f"#a{n + 1} = #a{n}\n" for n in range(count))
    return f"#a0 = 32\n{chain}{_spec_of(f'index = #a{count}')}\n"


def _records(count):
    types = "".join(f'!r{n} = !cir.struct<"R{n}" {{!cir.int<s, 32>}}>\n' for n in range(count))
    table = ", ".join(f"R{n} = {RECORD}" for n in range(count))
    uses = "".join(f"  cir.func private @f{n}(!r{n})\n" for n in range(count))
    return f"{types}module attributes {{cir.record_layouts = {{{table}}}}} {{\n{uses}}}\n"


def _distinct_structs(count):
    ops = "".join(
        f"  %u{n} = llvm.mlir.undef : !llvm.struct<(array<{8 * n + 1} x i8>, i64)>\n"
        f"  %e{n} = llvm.extractvalue %u{n}[1] : !llvm.struct<(array<{8 * n + 1} x i8>, i64)>\n"
        for n in range(count)
    )
    return module("#dlti.dl_spec<>", f"llvm.func @f() {{\n{ops}llvm.return\n}}\n")


def _stale_chunks(count):
    entries = (
        f"f32 = dense<[32, {32 << n % 10}]> : vector<2xi32>, index = {n + 1}" for n in range(count)
    )
    return "// -----\n".join(f"// CHECK: {each}\n{_spec_of(each)}\n" for each in entries)


def _inherited(count):
    entries = ", ".join(f'"acme.k{n}" = {n}' for n in range(count))
    children = "module {}\n" * count + f"{_spec_of('index = 32')}\n" * 20
    return _spec_of(entries).replace("} {}", f"}} {{\n{children}}}\n")


def _wide_structs(count):
    inner, outer = (", ".join([member] * count) for member in ("i64", "%a"))
    header = f'target datalayout = "e"\ntarget triple = "{TRIPLE}"\n'
    return f"{header}%a = type {{i8, {inner}}}\n%b = type {{{outer}}}\n@g = external global %b\n"


def _alias_uses(count):
    chain = "".join(f"#a{n + 1} = #a{n}\n" for n in range(count))
    uses = f"module attributes {{dlti.dl_spec = #a{count}}} {{}}\n" * count
    return f"#a0 = #dlti.dl_spec<index = 32>\n{chain}{uses}"


def _nested_faults(count):
    return _spec_of('"dlti.nope" = 1')[:-1] * count + "}" * count


def _gep_chain(count):
    steps = "".join(
        f"%p{n + 1} = llvm.getelementptr %p{n}[1] : (!llvm.ptr) -> !llvm.ptr, i8\n"
        f"%v{n} = llvm.load %p{n + 1} : !llvm.ptr -> i8\n"
        for n in range(count)
    )
    slot = f"%n = llvm.mlir.constant({count} : i32) : i32\n"
    slot += "%p0 = llvm.alloca %n x i8 : (i32) -> !llvm.ptr"
    return module(compiler_spec(), f"llvm.func @f() {{\n{slot}\n{steps}llvm.return\n}}\n")


# Each makes an input from a count, and gives the smaller of the two counts to measure.
# Any flags follow.
_LAYOUT = 'target datalayout = "e-i64:64"\n'
_SLOT = "%s = alloca i32, align 4\n"


def _numbered(pattern, count, separator=""):
    return separator.join(pattern.format(n=n, next=n + 1) for n in range(count))


def _function(header, body):
    return f"define void {header} {{\n{body}ret void\n}}\n"


def _many_globals(count):
    listed = _numbered("ptr @g{n}", count, ", ")
    table = f"@table = global [{count} x ptr] [{listed}]\n"
    user = _function("@f()", "store i8 0, ptr @g0\n")
    return _LAYOUT + _numbered("@g{n} = global i32 0\n", count) + table + user


def _busy_callee(count):
    stores = _numbered("%q{n} = getelementptr i8, ptr %p, i64 {n}\nstore i8 0, ptr %q{n}\n", count)
    calls = _numbered(f"%s{{n}} = alloca [{count} x i8]\ncall void @g(ptr %s{{n}})\n", count)
    return _LAYOUT + _function("@g(ptr %p)", stores) + _function("@f()", calls)


def _many_pointers(count):
    """Two modules, for `--link`."""
    pointers = _numbered("ptr %p{n}", count, ", ")
    caller = _numbered("%p{n} = alloca i32\n", count) + f"call void @g({pointers})\n"
    callee = _function(f"@g({pointers})", _numbered("store i32 0, ptr %p{n}\n", count))
    declared = f"declare void @g({pointers})\n"
    return f"{_LAYOUT}{declared}{_function('@f()', caller)}// -----\n{_LAYOUT}{callee}"


def _long_location(count):
    stores = _numbered("store i64 0, ptr %s, align 4, !dbg !{n}\n", count)
    chain = _numbered(
        f"!{{n}} = !DILocation(line: 1, scope: !{count + 1}, inlinedAt: !{{next}})\n", count
    )
    file = f'!{count + 1} = !DISubprogram(file: !DIFile(filename: "a.c", directory: "/x"))\n'
    return _LAYOUT + _function("@f()", _SLOT + stores) + chain + file


def _call_chain(count, separator=""):
    """With a separator, each function is a module of its own."""

    def step(number, body):
        declared = f"declare void @g{number + 1}(ptr)\n" * bool(separator and number < count)
        return (
            _LAYOUT * bool(separator or not number)
            + declared
            + _function(f"@g{number}(ptr %p)", body)
        )

    steps = [step(0, f"{_SLOT}call void @g1(ptr %s)\n")]
    steps += [step(n, f"call void @g{n + 1}(ptr %p)\n") for n in range(1, count)]
    return separator.join([*steps, step(count, "store i64 0, ptr %p, align 4\n")])


GROWTH = {
    "varied functions": (varied_ops, 10_000),
    "spaces in an operand (.ll)": (
        lambda count: f"define void @f() {{\n%p = alloca i8\nstore i8 0, ptr{' ' * count}%p\n}}",
        40_000,
    ),
    "entries": (
        lambda count: _spec_of(", ".join(f'"acme.k{n}" = {n}' for n in range(count))),
        3000,
    ),
    "sibling modules": (lambda count: _siblings(count, "\n"), 1000),
    "sibling modules on one line": (lambda count: _siblings(count, " "), 1000),
    "aliases": (_aliases, 3000),
    "records": (_records, 2000),
    "findings on one line": (lambda count: _siblings(count, " ", '"acme.k" = {}'), 1000),
    "GEPs in a chain": (_gep_chain, 2000),
    "distinct structs": (_distinct_structs, 1000),
    "chunks, with `--diff`": (_stale_chunks, 300, "--diff"),
    "chunks with CHECK lines, with `--fix`": (_stale_chunks, 300, "--fix"),
    "outer entries, and as many modules": (_inherited, 1000),
    "fields, and as many structs of them (.ll)": (_wide_structs, 3000),
    "aliases in a chain, and as many uses": (_alias_uses, 1000),
    "nested faulty modules": (_nested_faults, 100),
    "blank lines and comments (.ll)": (
        lambda count: _LAYOUT + _function("@f()", _SLOT + "\n; a comment\n" * count),
        20_000,
    ),
    "globals in one array (.ll)": (_many_globals, 1000),
    "accesses in a callee, and as many calls (.ll)": (_busy_callee, 500),
    "findings that share a long location (.ll)": (_long_location, 500),
    "calls in a chain (.ll)": (_call_chain, 1000),
    "pointer arguments, with `--link` (.ll)": (_many_pointers, 500, "--link"),
    "modules in a chain of calls, with `--link` (.ll)": (
        lambda count: _call_chain(count, "// -----\n"),
        300,
        "--link",
    ),
}
