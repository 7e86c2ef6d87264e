"""Generates x86-64 programs that keep a struct on the stack and measure it in bytes.

Each is fully defined, and returns a checksum of the struct's scalars.
"""

import random
from itertools import count

SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "i128": 16, "f32": 4, "f64": 8, "!llvm.ptr": 8}
ANY_POINTER = "(!llvm.ptr) -> !llvm.ptr"
WITH_OFFSET = "(!llvm.ptr, i64) -> !llvm.ptr"
ADDRESS_HELPER = f"""llvm.func @at_%d(%%base: !llvm.ptr, %%offset: i64) -> !llvm.ptr {{
%%address = llvm.getelementptr %%base[%%offset] : {WITH_OFFSET}, i8
llvm.return %%address : !llvm.ptr
}}
"""


def random_struct(rng, depth=0):
    """A struct is a list of members, an array a pair of length and element, a scalar a string."""

    def member():
        roll = rng.random()
        if roll < 0.12 and depth < 2:
            return random_struct(rng, depth + 1)
        scalar = rng.choice([*SIZES, "i32", "i64", "i64"])
        return (rng.randint(1, 3), scalar) if roll < 0.25 else scalar

    return [member() for _ in range(rng.randint(2, 4))]


def members(type_):
    return [type_[1]] * type_[0] if isinstance(type_, tuple) else type_


def spelled(type_):
    if isinstance(type_, tuple):
        return f"!llvm.array<{type_[0]} x {type_[1]}>"
    return type_ if isinstance(type_, str) else f"!llvm.struct<({', '.join(map(spelled, type_))})>"


def laid_out(type_):
    """The size, the alignment, and each scalar's indices, offset and type, by the psABI."""
    if isinstance(type_, str):
        return SIZES[type_], SIZES[type_], [((), 0, type_)]
    end, widest, scalars = 0, 1, []
    for number, member in enumerate(members(type_)):
        size, alignment, inner = laid_out(member)
        end += -end % alignment
        scalars += [((number, *path), end + offset, scalar) for path, offset, scalar in inner]
        end, widest = end + size, max(widest, alignment)
    return end + -end % widest, widest, scalars


class Function:
    """Collects the ops of one function that works on one struct."""

    def __init__(self, rng, struct, byte_share, seed):
        self.seed = seed
        self.rng, self.struct, self.byte_share = rng, spelled(struct), byte_share
        self.size, self.alignment, self.scalars = laid_out(struct)
        self.lines, self.numbers = [], count()

    def value(self, op):
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"{name} = llvm.{op}")
        return name

    def constant(self, number, type_="i64"):
        return self.value(f"mlir.constant({number} : {type_}) : {type_}")

    def slot(self):
        """Returns a new slot, with every scalar set."""
        words = f"!llvm.array<{-(-self.size // 8)} x f64>"  # as for a union
        type_ = words if self.rng.random() < 0.15 else self.struct
        layout = f"{type_} {{alignment = {max(self.alignment, 8)}}}"
        slot = self.value(f"alloca {self.constant(1)} x {layout} : (i64) -> !llvm.ptr")
        for scalar in self.scalars:
            self.store(slot, scalar)
        if self.rng.random() < 0.15:  # Nothing uses these.
            unused = [f"load {slot} : !llvm.ptr -> {type_}", f"ptrtoint {slot} : !llvm.ptr to i64"]
            self.value(self.rng.choice(unused))
        return slot

    def bytes_into(self, slot, offset):
        """Returns an address, whose offset may be a constant only once some passes have run."""
        way = self.rng.choice(["written", "written", "written", "folded", "spilled", "helper"])
        if way == "written":
            return self.value(f"getelementptr {slot}[{offset}] : {ANY_POINTER}, i8")
        number = self.constant(offset)
        if way == "helper":
            return self.value(f"call @at_{self.seed}({slot}, {number}) : {WITH_OFFSET}")
        if way == "folded":
            number = self.value(f"shl {number}, {self.constant(0)} : i64")
        else:
            spill = self.value(f"alloca {self.constant(1)} x i64 : (i64) -> !llvm.ptr")
            self.lines.append(f"llvm.store {number}, {spill} : i64, !llvm.ptr")
            number = self.value(f"load {spill} : !llvm.ptr -> i64")
        return self.value(f"getelementptr {slot}[{number}] : {WITH_OFFSET}, i8")

    def address(self, slot, scalar):
        path, offset, _ = scalar
        if self.rng.random() < self.byte_share:
            return self.bytes_into(slot, offset)
        indices = ", ".join(map(str, (0, *path)))
        return self.value(f"getelementptr {slot}[{indices}] : {ANY_POINTER}, {self.struct}")

    def store(self, slot, scalar):
        type_ = scalar[2]
        bits = 8 * SIZES[type_]
        pattern = int.from_bytes(bytes(self.rng.randint(1, 63) for _ in range(bits // 8)))
        value = self.constant(pattern, f"i{bits}")
        if type_[0] != "i":
            cast = "bitcast" if type_[0] == "f" else "inttoptr"
            value = self.value(f"{cast} {value} : i{bits} to {type_}")
        self.lines.append(f"llvm.store {value}, {self.address(slot, scalar)} : {type_}, !llvm.ptr")

    def fill(self, slot):
        _, offset, type_ = self.rng.choice(self.scalars)
        length = self.constant(self.rng.choice([self.size, offset + SIZES[type_]]))
        self.lines.append(
            f'"llvm.intr.memset"({slot}, {self.constant(5, "i8")}, {length}) '
            "<{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()"
        )

    def copy(self, source):
        target = self.slot()
        self.lines.append(
            f'"llvm.intr.memcpy"({target}, {source}, {self.constant(self.size)}) '
            "<{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()"
        )
        return target

    def checksum(self, slot):
        total = self.constant(0)
        for scalar in self.scalars:
            type_ = scalar[2]
            bits = 8 * SIZES[type_]
            value = self.value(f"load {self.address(slot, scalar)} : !llvm.ptr -> {type_}")
            if type_[0] != "i":
                cast = "bitcast" if type_[0] == "f" else "ptrtoint"
                value = self.value(f"{cast} {value} : {type_} to i{bits}")
            if bits == 128:
                value = self.value(f"urem {value}, {self.constant(2**61 - 1, 'i128')} : i128")
            if bits != 64:
                value = self.value(f"{'zext' if bits < 64 else 'trunc'} {value} : i{bits} to i64")
            scaled = self.value(f"mul {total}, {self.constant(1000003)} : i64")
            total = self.value(f"add {scaled}, {value} : i64")
        return total

    def text(self, header, result):
        return "\n".join(
            [f"llvm.func {header} -> i64 {{", *self.lines, f"llvm.return {result} : i64", "}"]
        )


def program(seed):
    """The functions of a program, whose entry is `@run_<seed>`."""
    rng = random.Random(seed)
    struct, byte_share = random_struct(rng), rng.choice([0, 0, 0.1, 0.5])
    main, helper = (Function(rng, struct, byte_share, seed) for _ in range(2))
    slot = main.slot()
    for step in rng.choices(["store", "fill", "copy"], k=rng.randint(0, 2)):
        if step == "store":
            main.store(slot, rng.choice(main.scalars))
        elif step == "fill":
            main.fill(slot)
        else:
            slot = main.copy(slot)
    passing = rng.choice(["none", "none", "pointer", "byval"])
    if passing == "none":
        return ADDRESS_HELPER % seed + main.text(f"@run_{seed}()", main.checksum(slot))
    byval = f" {{llvm.byval = {main.struct}, llvm.align = {max(main.alignment, 8)} : i64}}"
    parameter = f"!llvm.ptr{byval if passing == 'byval' else ''}"
    helper.store("%struct", rng.choice(helper.scalars))
    result = main.value(f"call @sum_{seed}({slot}) : ({parameter}) -> i64")
    callee = helper.text(f"@sum_{seed}(%struct: {parameter})", helper.checksum("%struct"))
    return ADDRESS_HELPER % seed + f"{callee}\n{main.text(f'@run_{seed}()', result)}"
