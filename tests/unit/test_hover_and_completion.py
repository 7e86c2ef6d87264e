"""What the language server says and offers at a cursor, which `|` marks here."""

import pytest

from dllint.server import completion, hover, markup
from dllint.server.buffer import Buffer
from tests.helpers import LINUX, X86, dense, module, rules, settings, spec

WIDE = spec(f"i64 = {dense(64)}")


def at_cursor(text, path="a.mlir", **flags):
    data = text.encode()
    buffer = Buffer("", path, data.replace(b"|", b""), settings(**flags), "utf-8")
    return buffer, data.index(b"|")


def hovered(text, path="a.mlir"):
    found = hover.describe(*at_cursor(text, path))
    return found and markup.render(found[1], None).value


def use(type_):
    return f"llvm.mlir.global external @g() : {type_}"


@pytest.mark.parametrize(
    "definition", ["!|s = !llvm.struct<(i8, i64)>", "!s = !llvm.|struct<(i8, i64)>"]
)
@pytest.mark.parametrize("used", ["!s", "!list"])
def test_an_alias_answers_for_the_scope_that_uses_it(definition, used):
    text = f"{definition}\n!list = !llvm.array<2 x !s>\n"
    text += module(op="module @other") + module(WIDE, body=use(used), op="module @user")
    assert "in module @user\n  MLIR: 16 bytes" in hovered(text)
    assert "12 bytes" not in hovered(text)


@pytest.mark.parametrize(
    ("type_", "size"), [("mem|ref<?x4xf32>", 56), ("mem|ref<f32>", 24), ("mem|ref<*xf32>", 16)]
)
def test_a_memref_is_answered_with_its_descriptor(type_, size):
    said = hovered(module(WIDE, LINUX, body=f"func.func private @f({type_})"))
    assert f"its descriptor in LLVM: {size} bytes" in said


def test_an_alias_with_several_users_gives_each_answer_once():
    users = module(body=use("!s")) * 2 + module(WIDE, body=use("!s"))
    said = hovered("!|s = !llvm.struct<(i8, i64)>\n" + users)
    assert (said.count("MLIR: 12 bytes"), said.count("MLIR: 16 bytes")) == (1, 1)


@pytest.mark.parametrize(
    ("string", "says"),
    [
        (
            "e-i64:|64",
            "alignment of i64: 64 bits.\n\nWithout this component: 32 bits (64 preferred)",
        ),
        ("|m:o", "mangling mode: Mach-O"),
        ("p|3:32:32", "address space 3: 32 bits"),
        ("|S64-S128", "A later component makes it 128 bits"),
        ("e-i6|4", "LLVM refuses"),
    ],
)
def test_a_component(string, says):
    assert says in hovered(module(f'llvm.data_layout = "{string}"'))
    assert says in hovered(f'target datalayout = "{string}"', "a.ll")
    assert says in hovered(f'M.setDataLayout("e-n8:16:32-{string}");', "a.cpp")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (module(LINUX.replace("86", "8|6")), X86),
        (module('llvm.target_triple = "s390x-|linux"'), "Big-endian, with 64-bit pointers"),
        (module('llvm.target_triple = "risv|64"'), "did you mean riscv64?"),
        (module('llvm.target_triple = "|riscv32-acme-newos"'), "does not know this system"),
        ("gpu.module @k [#nvvm.|target] {}", "nvptx64-nvidia-cuda"),
    ],
)
def test_a_triple(text, says):
    assert says in hovered(text)


def test_types_in_llvm_ir():
    text = 'target datalayout = "i64:64"\n%pair = type { i8, i64 } ; i32\n@i8 = global double 0.0'
    assert "16 bytes" in hovered(text.replace("%pair", "%p|air"), "a.ll")
    assert "8 bytes" in hovered(text.replace("double", "dou|ble"), "a.ll")
    for word in ("type", "i32", "@i8"):
        assert hovered(text.replace(word, f"{word[:2]}|{word[2:]}"), "a.ll") is None


def completed(text, path="a.mlir", **flags):
    """The whole text, after each completion."""
    buffer, offset = at_cursor(text, path, **flags)
    data, found = buffer.data.decode(), completion.complete(buffer, offset)
    return [data[: span.start] + new + data[span.end :] for _, span, new in found]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("module attributes {|", "module attributes {dlti.dl_spec"),
        (
            "module attributes {a = [1], llvm.t|} {",
            "module attributes {a = [1], llvm.target_triple} {",
        ),
        ('"builtin.module"() ({}) {ll|', '"builtin.module"() ({}) {llvm.data_layout'),
        ("module attributes {dlti.map = |", "module attributes {dlti.map = #dlti.map"),
        ("#a = #dlti.t|", "#a = #dlti.target_device_spec"),
        ('#dlti.dl_spec<"dlti.endianness" = "b|">', '#dlti.dl_spec<"dlti.endianness" = "big">'),
        ('#dlti.dl_spec<"dlti.endianness" = |', '#dlti.dl_spec<"dlti.endianness" = "big"'),
        ('target triple = "wasm|', 'target triple = "wasm32-unknown-unknown"'),
        (module(LINUX, 'llvm.data_layout = "|"'), module(LINUX, f'llvm.data_layout = "{X86}"')),
    ],
)
def test_names_and_values(text, wanted):
    assert wanted in completed(text)


@pytest.mark.parametrize(
    "text",
    [
        "module {|",
        "func.func @f() { llvm.|",
        "// module attributes {|",
        '#dlti.map<"|',
        '#dlti.dl_spec<"acme.key" = |',
        '#dlti.dl_spec<"dlti.endianness"|',
        'module attributes {a = "b, |',
        "%a = arith.addi %b, |",
    ],
)
def test_nothing_is_offered_elsewhere(text):
    assert completed(text) == []


@pytest.mark.parametrize("release", [16, 19, 22, 24])
def test_every_key_and_value_that_is_offered_is_accepted(release):
    start = "module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<"
    keys = completed(f"{start}|", mlir_version=release)
    for text in [*keys, *(start + type_ for type_ in ("index", "i1", "i24", "bf16", "!llvm.ptr"))]:
        entries = completed(f"{text}, |>>}} {{}}", mlir_version=release)
        assert entries, text
        assert [rules(each, mlir_version=release) for each in entries] == [[]] * len(entries), text


@pytest.mark.parametrize("typed", ['"|"', '"|', "|"])
def test_only_the_layout_of_the_scopes_own_target_is_offered(typed):
    string = f"llvm.data_layout = {typed}"
    device = module(string, op="gpu.module @k [#nvvm.target]")
    (offered,) = completed(module(LINUX, body=device))
    assert ("v16:16" in offered, X86 in offered) == (True, False)
    assert completed(f"{module(LINUX)}// -----\n{module(string)}") == []
    assert X86 in completed(module(string), target="x86_64-linux-gnu")[0]
    header = f'target triple = "x86_64-linux-gnu"\ntarget datalayout = {typed}'
    assert X86 in completed(header, "a.ll")[0]
