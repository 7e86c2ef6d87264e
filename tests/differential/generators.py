"""Seeded generators of specs, types and layout strings."""

from dllint.facts import releases

WIDTHS = [1, 7, 8, 16, 24, 32, 48, 63, 64, 65, 128, 256]
LLVM_FLOATS = ["f16", "bf16", "f32", "f64", "f80", "f128"]
ALIGNMENTS = [8, 16, 32, 64, 128, 256]
PTR_SPACES = ["#ptr.generic_space", "#llvm.address_space<1>", "#llvm.address_space<3>"]


def alignments(rng):
    return sorted(rng.choices(ALIGNMENTS, k=2))


def dense(rng, numbers, release):
    """In any of the ways that MLIR takes."""
    element = f"i{releases.element_bits(release)}"
    if release in releases.TYPE_FIRST_DENSE and rng.random() < 0.2:
        listed = ", ".join(f"{number} : {element}" for number in numbers)
        return f"dense<vector<{len(numbers)}x{element}> : [{listed}]>"
    literal = f"[{', '.join(rng.choice([str, hex])(number) for number in numbers)}]"
    if len(set(numbers)) == 1 and rng.random() < 0.5:
        literal = str(numbers[0])
    elif rng.random() < 0.15 and min(numbers) >= 0:
        size = int(element[1:]) // 8
        digits = "".join(number.to_bytes(size, "little").hex() for number in numbers)
        literal = f'"0x{digits}"'
    return f"dense<{literal}> : {rng.choice(['vector', 'tensor'])}<{len(numbers)}x{element}>"


def entry(rng, key, value, release):
    if release in releases.PAIR_ENTRIES and rng.random() < 0.5:
        return f"{key} = {value}"
    return f"#dlti.dl_entry<{key}, {value}>"


def pointer_numbers(rng):
    size = rng.choice([16, 20, 32, 64, 64, 128])
    return [size, *alignments(rng), *[rng.choice([16, size])] * rng.randint(0, 1)]


def sound_entries(rng, release, portable=False):
    """Entries that verify, as a dictionary. `portable` keeps to what every release has."""
    entries = {}
    for width in rng.sample(WIDTHS, rng.choice([0, 0, 1, 2, 5])):
        key = f"{rng.choice(['i', 'i', 'i', 'si', 'ui'])}{width}"
        entries[key] = dense(rng, alignments(rng)[: rng.randint(1, 2)], release)
    for name in rng.sample(LLVM_FLOATS, rng.randint(0, 3)):
        entries[name] = dense(rng, alignments(rng)[: rng.randint(1, 2)], release)
    for key in rng.sample(["!llvm.ptr", "!llvm.ptr<1>", "!llvm.ptr<3>"], rng.randint(0, 3)):
        entries[key] = dense(rng, pointer_numbers(rng), release)
    if rng.random() < 0.4:
        entries["index"] = rng.choice(["16", "24", "32 : i32", "64 : index", "128"])
    if rng.random() < 0.3:
        key = rng.choice(["!llvm.struct<()>", "!llvm.struct<packed ()>"])
        entries[key] = dense(rng, alignments(rng)[: rng.randint(1, 2)], release)
    if rng.random() < 0.3:
        entries['"dlti.endianness"'] = rng.choice(['"big"', '"little"'])
    if release == 22 and not portable:
        for space in rng.sample(PTR_SPACES, rng.randint(0, 2)):
            entries[f"!ptr.ptr<{space}>"] = ptr_spec(rng)
        if rng.random() < 0.3:
            entries['"dlti.default_memory_space"'] = rng.choice(PTR_SPACES)
    return entries


def ptr_spec(rng):
    abi, preferred = rng.choice([alignments(rng), [8, 8]])
    fields = [f"size = {rng.choice([32, 64, 64])}", f"abi = {abi}", f"preferred = {preferred}"]
    fields += ["index = 24"] * rng.randint(0, 1)
    return f"#ptr.spec<{', '.join(rng.sample(fields, len(fields)))}>"


def nesting_entries(rng, release):
    """A few entries from a small pool, so that nested specs often meet. Some are faulty."""

    def numbers(*choices):
        return dense(rng, rng.choice(choices), release)

    pool = [
        lambda: (rng.choice(["i8", "i32", "si32", "i64", "f32", "f64"]), numbers([32], [32, 64])),
        lambda: ("index", rng.choice(["32", "64 : i32"])),
        lambda: (
            rng.choice(
                ["!llvm.ptr", "!llvm.ptr<0>", "!llvm.ptr<1>", "!llvm.ptr<2>", "!llvm.ptr<3>"]
            ),
            numbers([64, 8, 8], [64, 8, 64, 32], [64, 4, 8], [64, 64, 64], [32, 8, 8], [64, 0, 8]),
        ),
        lambda: (
            rng.choice(["!llvm.struct<()>", "!llvm.struct<packed ()>"]),
            numbers([32], [64], [32, 128], [24], [128], [0, 64]),
        ),
        lambda: ("!llvm.array<2 x i8>", rng.choice(["1", "2"])),
        lambda: ('"dlti.endianness"', rng.choice(['"big"', '"little"', '"b\\69g"', '"big" : i32'])),
        lambda: ('"dlti.alloca_memory_space"', rng.choice(["5 : ui64", "0x5 : ui64", "5", "0"])),
        lambda: (
            '"acme.key"',
            rng.choice(["255 : i8", "-1 : i8", "true", "1 : i1", "1.5", "15.0e-1"]),
        ),
        lambda: ('"acme.key"', rng.choice(["{a, b = 1}", "{b = 1, a = unit}", "[1, 2]", "@f"])),
    ]
    if release in releases.BYTE_TYPE:
        pool.append(lambda: (rng.choice(["!llvm.byte<8>", "!llvm.byte<3>"]), rng.choice("12")))
        pool.append(lambda: ("!llvm.ptr", numbers([64, 16, 64], [64, 24, 64], [64, 12, 64])))
    if release == 22:
        pool.append(lambda: (f"!ptr.ptr<{rng.choice(PTR_SPACES)}>", ptr_spec(rng)))
        pool.append(lambda: ('"dlti.default_memory_space"', rng.choice(PTR_SPACES)))
    faulty = [
        ("i16", numbers([32, 16], [16, 16, 16])),
        ("f16", "16"),
        ("index", '"32"'),
        ("!llvm.ptr<4>", numbers([64, 64], [64, 64, 32])),
        ("vector<4xf32>", numbers([128])),
        ('"dlti.endianness"', '"middle"'),
        ('"dlti.word_size"', "64"),
        ('"dlti.mangling_mode"', '"e"'),
        ('""', "1"),
        ("f80", dense(rng, [128], rng.choice([16, 22]))),
    ]
    pairs = [rng.choice(pool)() for _ in range(rng.choice([0, 1, 1, 2, 2, 3]))]
    pairs += [rng.choice(faulty)] * (rng.random() < 0.06)
    return [entry(rng, key, value, release if rng.random() < 0.98 else 22) for key, value in pairs]


def nested_modules(rng, release, aliases, depth=0):
    """A tree of scopes in custom and generic form. Some specs go into `aliases`."""
    children = rng.choice([1, 1, 2]) if depth < rng.randint(1, 3) else 0
    body = "".join(nested_modules(rng, release, aliases, depth + 1) for _ in range(children))
    attributes = ""
    if rng.random() < 0.85:
        value = f"#dlti.dl_spec<{', '.join(nesting_entries(rng, release))}>"
        if rng.random() < 0.2:
            aliases.append(f"#layout{len(aliases)} = {value}\n")
            value = f"#layout{len(aliases) - 1}"
        attributes = f"dlti.dl_spec = {value}"
    gap, name = rng.choice(["\n", " "]), f"m{rng.getrandbits(40)}"
    form = rng.choice(["custom", "generic", "gpu", "generic gpu"][: 4 if release > 19 else 3])
    if form == "custom":
        text = f"builtin.module @{name} attributes {{{attributes}}} {{{gap}{body}}}"
    elif form == "gpu":
        text = f"gpu.module @{name} attributes {{{attributes}}} {{{gap}{body}}}"
    elif form == "generic":
        text = f'"builtin.module"() ({{{gap}^bb0:{gap}{body}}}) {{{attributes}}} : () -> ()'
    else:
        region = f"({{{gap}^bb0:{gap}{body}}})"
        text = f'"gpu.module"() <{{sym_name = "{name}"}}> {region} {{{attributes}}} : () -> ()'
    if depth and rng.random() < 0.15:
        text = f'"acme.group"() ({{{gap}{text}{gap}}}) : () -> ()'
    return text + gap


def nested_file(rng, release):
    aliases = []
    modules = nested_modules(rng, release, aliases)
    return "".join(aliases) + modules


def llvm_type(rng, depth=0):
    """A type in the LLVM dialect's spelling and in LLVM IR's."""
    kind = rng.choice(["int", "int", "float", "ptr", "vector", *["array", "struct"] * (depth < 3)])
    if kind == "int":
        return (f"i{rng.choice(WIDTHS)}",) * 2
    if kind == "float":
        spelled = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"]
        return rng.choice(list(zip(LLVM_FLOATS, spelled, strict=True)))
    if kind == "ptr":
        space = rng.choice([0, 0, 1, 3, 9])
        return f"!llvm.ptr<{space}>", f"ptr addrspace({space})"
    if kind == "vector":
        length = rng.choice([1, 2, 3, 4, 8])
        element = rng.choice([("i1", "i1"), ("i8", "i8"), ("i24", "i24"), ("f32", "float")])
        return f"vector<{length}x{element[0]}>", f"<{length} x {element[1]}>"
    if kind == "array":
        length, element = rng.randint(0, 5), llvm_type(rng, depth + 1)
        return f"!llvm.array<{length} x {element[0]}>", f"[{length} x {element[1]}]"
    return llvm_struct(rng, depth)


def llvm_struct(rng, depth=0):
    members = [llvm_type(rng, depth + 1) for _ in range(rng.randint(0, 4))]
    ours, theirs = (", ".join(member[side] for member in members) for side in (0, 1))
    name = f'"s{rng.getrandbits(48)}", ' * (rng.random() < 0.2)
    if rng.random() < 0.2:
        return f"!llvm.struct<{name}packed ({ours})>", f"<{{{theirs}}}>"
    return f"!llvm.struct<{name}({ours})>", f"{{{theirs}}}"


def mlir_type(rng, release):
    floats = [name for name, (_, known) in releases.FLOATS.items() if release in known]
    builtin = [name for name in floats if not name.startswith("!")]
    scalar = rng.choice(
        [f"{rng.choice(['i', 'si', 'ui'])}{rng.choice(WIDTHS)}", rng.choice(builtin)]
    )
    shape = rng.choice(["4", "3", "2x3", "3x5", "[4]", "2x[3]"])
    choices = [scalar, rng.choice(floats), "index", f"complex<{scalar}>"]
    choices += [f"vector<{shape}x{rng.choice([scalar, 'index'])}>"]
    choices += [llvm_type(rng)[0], llvm_struct(rng)[0], llvm_struct(rng)[0]]
    if release in releases.BYTE_TYPE:
        byte = f"!llvm.byte<{rng.choice(WIDTHS)}>"
        choices += [rng.choice([byte, f"vector<3x{byte}>", f"!llvm.struct<(i8, {byte}, i8)>"])]
    if release == 22:
        choices += [f"!ptr.ptr<{rng.choice(PTR_SPACES)}>", "vector<3x!llvm.ptr<1>>"]
    return rng.choice(choices)


def layout_string(rng):
    """One that LLVM takes."""
    parts = [rng.choice("eE")]
    heads = [*(f"i{width}" for width in WIDTHS if width != 8), "f16", "f32", "f64", "f80", "f128"]
    for head in rng.sample(
        [*heads, "v16", "v24", "v32", "v64", "v96", "v128", "a"], rng.randint(0, 8)
    ):
        parts.append(":".join([head, *map(str, alignments(rng)[: rng.randint(1, 2)])]))
    for head in rng.sample(["p", "p1", "p3"], rng.randint(0, 3)):
        parts.append(":".join([head, *map(str, pointer_numbers(rng))]))
    return "-".join(parts)


def wild_component(rng):
    """One that LLVM may well refuse."""
    heads = "e E m i i8 i32 i0 f80 v64 a a0 a8 p p1 pu1 pe2 pu p1(x) p16777216 n n8 n0 ni S S0 S64"
    heads += " ve ve vee pz po1 pzo1 puz1 poe2(y) pzz pou"
    heads += " S24 F Fi8 Fn0 Fx8 A1 A P2 G16777216 s s0 x ee i16777216 i032"
    fields = [
        "",
        "0",
        "4",
        "8",
        "8",
        "16",
        "24",
        "32",
        "32",
        "64",
        "64",
        "32768",
        "65536",
        "e",
        "o",
    ]
    return ":".join(
        [rng.choice(heads.split()), *rng.choices(fields, k=rng.choice([0, 0, 1, 1, 2, 3, 4, 5]))]
    )
