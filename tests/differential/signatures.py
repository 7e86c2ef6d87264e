"""Seeded C signatures, and their callers and definitions in C, Rust and Fortran.

A type is the name of a scalar, or a tuple of types for a struct. Each receiver hands every scalar
that it gets to an external function, so that no optimiser can drop one.
"""

import random
from typing import NamedTuple

IN_C = {
    "i8": "signed char",
    "u8": "unsigned char",
    "i16": "short",
    "u16": "unsigned short",
    "i32": "int",
    "u32": "unsigned",
    "i64": "long long",
    "f32": "float",
    "f64": "double",
    "ptr": "void *",
}
IN_FORTRAN = {
    **{f"i{8 * size}": f"integer({size})" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": f"real({size})" for size in (4, 8)},
}


class Signature(NamedTuple):
    name: str
    result: object  # None for void
    parameters: tuple

    @property
    def types(self):
        return [*filter(None, [self.result]), *self.parameters]


def random_type(rng, scalars, depth=0):
    if rng.random() < (0.5, 0.88, 1)[depth]:
        return rng.choice(scalars)
    members = rng.choice([scalars, scalars, ["f32", "f64"], [rng.choice(scalars)]])
    return tuple(random_type(rng, members, depth + 1) for _ in range(rng.randint(1, 5 - 2 * depth)))


def random_signature(seed, scalars=tuple(IN_C)):
    rng = random.Random(seed)
    parameters = tuple(random_type(rng, scalars) for _ in range(rng.randint(0, 9)))
    return Signature(
        f"fn{seed}", random_type(rng, scalars) if rng.random() < 0.8 else None, parameters
    )


def changed(signature, scalars=tuple(IN_C)):
    """The signature with one type replaced, dropped or added."""
    rng, parameters = random.Random(signature.name), [*signature.parameters]
    at, other = rng.randint(0, len(parameters)), random_type(rng, scalars)
    change = rng.choice(["replace", "replace", "result", "drop", "add"])
    if change == "result" and signature.result:
        return signature._replace(result=other)
    parameters[at : at + (change != "add")] = [] if change == "drop" else [other]
    return signature._replace(parameters=tuple(parameters))


def name_of(type_):
    return type_ if isinstance(type_, str) else f"s{''.join(map(name_of, type_))}e"


def structs_in(types):
    """Each struct among some types, after those that it holds."""
    found = {}
    for type_ in types:
        if isinstance(type_, tuple):
            found |= structs_in(type_) | {type_: None}
    return found


def leaves(type_, path, separator="."):
    """Each scalar of a value, with the expression for it."""
    if isinstance(type_, tuple):
        for at, member in enumerate(type_):
            yield from leaves(member, f"{path}{separator}m{at}", separator)
    elif type_:
        yield type_, path


def sinks(type_, path):
    return "".join(f"sink_{scalar}({value}); " for scalar, value in leaves(type_, path))


def in_c(signatures, *, is_caller):
    lines = [f"typedef {text} {name}; void sink_{name}({name});" for name, text in IN_C.items()]
    for struct in structs_in(type_ for signature in signatures for type_ in signature.types):
        members = " ".join(f"{name_of(member)} m{at};" for at, member in enumerate(struct))
        lines.append(f"typedef struct {{ {members} }} {name_of(struct)};")
    for name, result, parameters in signatures:
        returned = name_of(result) if result else "void"
        listed = ", ".join(f"{name_of(type_)} a{at}" for at, type_ in enumerate(parameters))
        header = f"{returned} {name}({listed or 'void'})"
        if is_caller:
            given = ", ".join(f"*({name_of(type_)} *)from" for type_ in parameters)
            call = f"{f'{returned} r = ' * bool(result)}{name}({given}); {sinks(result, 'r')}"
            lines.append(f"{header}; void use_{name}(void *from) {{ {call} sink_i32(0); }}")
        else:
            uses = "".join(sinks(type_, f"a{at}") for at, type_ in enumerate(parameters))
            ending = f"extern {returned} r_{name}; return r_{name};" if result else ""
            lines.append(f"{header} {{ {uses}{ending} }}")
    return "\n".join(lines)


def in_rust(signatures, minor_version, *, is_caller):
    """Without a library, rustc compiles for any target. It then asks for these few traits."""
    traits = {"sized": "Sized", "copy": "Copy", "freeze": "Freeze"}
    if minor_version >= 89:
        traits |= {"pointee_sized": "PointeeSized", "meta_sized": "MetaSized: PointeeSized"}
        traits |= {"sized": "Sized: MetaSized"}
    lines = ["#![feature(no_core, lang_items)] #![no_core] type ptr = *const u8;"]
    lines += [f'#[lang = "{item}"] trait {name} {{}}' for item, name in traits.items()]
    for name in IN_C:
        lines.append(f'impl Copy for {name} {{}} extern "C" {{ fn sink_{name}(value: {name}); }}')
    for struct in structs_in(type_ for signature in signatures for type_ in signature.types):
        members = ", ".join(f"m{at}: {name_of(member)}" for at, member in enumerate(struct))
        name = name_of(struct)
        lines.append(f"#[repr(C)] pub struct {name} {{ {members} }} impl Copy for {name} {{}}")
    exported = '#[no_mangle] pub unsafe extern "C"'
    for name, result, parameters in signatures:
        listed = ", ".join(f"a{at}: {name_of(type_)}" for at, type_ in enumerate(parameters))
        header = f"fn {name}({listed}){f' -> {name_of(result)}' if result else ''}"
        if is_caller:
            given = ", ".join(f"*(from as *const {name_of(type_)})" for type_ in parameters)
            call = f"let r = {name}({given}); {sinks(result, 'r')}"
            call += "sink_i32(0);"  # so that the call is no tail call
            lines.append(
                f'extern "C" {{ {header}; }} {exported} fn use_{name}(from: ptr) {{ {call} }}'
            )
        else:
            uses = "".join(sinks(type_, f"a{at}") for at, type_ in enumerate(parameters))
            ending = f"*(source() as *const {name_of(result)})" if result else ""
            lines.append(f"{exported} {header} {{ {uses}{ending} }}")
    return "\n".join([*lines, 'extern "C" { fn source() -> ptr; }'])


def in_fortran(signatures, *, is_caller):
    structs = structs_in(type_ for signature in signatures for type_ in signature.types)
    numbers = {struct: number for number, struct in enumerate(structs)}

    def declared(type_):
        return IN_FORTRAN.get(type_) or f"type(t{numbers[type_]})"

    def uses(type_, path):
        return [f"sink_{scalar} = {value}" for scalar, value in leaves(type_, path, "%")]

    lines = ["module shared"]
    for struct, number in numbers.items():
        members = [f"{declared(member)} :: m{at}" for at, member in enumerate(struct)]
        lines += [f"type, bind(c) :: t{number}", *members, "end type"]
    lines += [f"{text}, volatile :: sink_{name}" for name, text in IN_FORTRAN.items()]
    lines.append("end module")
    for name, result, parameters in signatures:
        kind, listed = (
            "function" if result else "subroutine",
            ",".join(f"a{at}" for at in range(len(parameters))),
        )
        header = [f"{kind} {name}({listed}) bind(c)", "use shared"]
        header += [f"{declared(type_)}, value :: a{at}" for at, type_ in enumerate(parameters)]
        header += [f"{declared(result)} :: {name}"] if result else []
        if is_caller:
            lines += [f"subroutine use_{name}({listed})", "use shared", "interface", *header]
            lines += [f"end {kind}", "end interface"]
            lines += [f"{declared(type_)} :: a{at}" for at, type_ in enumerate(parameters)]
            call = [f"{declared(result)} :: r", f"r = {name}({listed})"] if result else []
            lines += [*(call or [f"call {name}({listed})"]), *uses(result, "r"), "end subroutine"]
        else:
            lines += header
            lines += [line for at, type_ in enumerate(parameters) for line in uses(type_, f"a{at}")]
            lines += [f"{value} = sink_{scalar}" for scalar, value in leaves(result, name, "%")]
            lines.append(f"end {kind}")
    return "\n".join(lines) + "\n"
