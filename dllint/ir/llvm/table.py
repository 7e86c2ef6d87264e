"""How LLVM IR writes each op that the rules use. See ir/formats.py, and `LlvmParser`'s methods."""

from dllint.ir.mlir.table import CASTS, LINKAGES
from dllint.ir.names import ARITHMETIC, MARKERS

_SCOPE = "{ syncscope $group }"
_ORDERING = "unordered|monotonic|acquire|release|acq_rel|seq_cst"
_VOLATILE = "{ volatile=volatile_ }"
_ALIGN = "{ , align $number:alignment }"
_CAST = "$operand to $type:result"
_CALL = "$return_type $callee $arguments $function_attributes { $group:[ }"  # with any bundles
_LINKAGE = f"{{ {LINKAGES}=linkage }}"

_SYMBOL_FLAGS = (
    f"{_LINKAGE} {{ dso_local|dso_preemptable }} {{ default|hidden|protected }} "
    "{ dllimport|dllexport } { thread_local=thread_local_ { $group } } "
    "{ unnamed_addr|local_unnamed_addr }"
)

# Each opcode's name in MLIR, and its format. Metadata may follow any.
FORMATS = {
    b"alloca": (
        "llvm.alloca",
        f"{{ inalloca=inalloca }} {{ swifterror }} $type:elem_type $count {_ALIGN} $alloca_space",
    ),
    b"load": (
        "llvm.load",
        f"{{ atomic }} {_VOLATILE} $type:result , $operand {_SCOPE} {{ {_ORDERING} }} {_ALIGN}",
    ),
    b"store": (
        "llvm.store",
        f"{{ atomic }} {_VOLATILE} $operand , $operand {_SCOPE} {{ {_ORDERING} }} {_ALIGN}",
    ),
    b"atomicrmw": (
        "llvm.atomicrmw",
        f"{_VOLATILE} {{ elementwise }} $keyword $operand , $operand {_SCOPE} {_ORDERING} {_ALIGN}",
    ),
    b"cmpxchg": (
        "llvm.cmpxchg",
        f"{{ weak=weak }} {_VOLATILE} $operand , $operand , $operand {_SCOPE} {_ORDERING} "
        f"{_ORDERING} {_ALIGN}",
    ),
    b"getelementptr": ("llvm.getelementptr", "$type:elem_type , $base { , $index }*"),
    **{name.encode(): (f"llvm.{name}", _CAST) for name in CASTS},
    **{name.encode(): (f"llvm.{name}", "$operand , $second_operand") for name in ARITHMETIC},
    b"extractvalue": ("llvm.extractvalue", "$operand { , $position }*"),
    b"insertvalue": ("llvm.insertvalue", "$operand , $operand { , $position }*"),
    b"call": ("llvm.call", _CALL),
    b"invoke": ("llvm.invoke", f"{_CALL} to label $block unwind label $block"),
    b"declare": ("llvm.func", f"$attachments {_LINKAGE} $header"),
    b"define": ("llvm.func", f"{_LINKAGE} $header"),
    b"global": (
        "llvm.mlir.global",
        f"{_SYMBOL_FLAGS} {{ addrspace $space }} "
        "{ externally_initialized=externally_initialized } { constant=constant } { global } "
        "$type:global_type $initial_value { , $global_property }* $function_attributes",
    ),
    b"alias": (
        "llvm.mlir.alias",
        f"{_SYMBOL_FLAGS} alias $type:alias_type , $operand {{ , $global_property }}*",
    ),
}
# What a constant expression, and a GEP, may have between its opcode and its operands.
FLAGS = "{ inbounds|nusw|nuw|nsw|exact|disjoint|nneg|nonnull|inrange { $flag_range } }*"
# Each intrinsic's name in MLIR, and the attributes that its last arguments become.
INTRINSICS = {
    b"llvm.memcpy.inline": ("llvm.intr.memcpy.inline", ("len", "isVolatile")),
    b"llvm.memset.inline": ("llvm.intr.memset.inline", ("len", "isVolatile")),
    b"llvm.memcpy": ("llvm.intr.memcpy", ("isVolatile",)),
    b"llvm.memmove": ("llvm.intr.memmove", ("isVolatile",)),
    b"llvm.memset": ("llvm.intr.memset", ("isVolatile",)),
    b"llvm.threadlocal.address": ("llvm.intr.threadlocal.address", ()),
    **{name.replace(".intr.", ".").encode(): (name, ()) for name in MARKERS},
    b"llvm.stacksave": ("llvm.intr.stacksave", ()),
    b"llvm.stackrestore": ("llvm.intr.stackrestore", ()),
}
TERMINATORS = frozenset(
    b"""
    ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable
    """.split()
)
OPCODES = TERMINATORS | frozenset(
    b"""
    fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem srem frem shl lshr ashr and or xor
    extractelement insertelement shufflevector extractvalue insertvalue alloca load store fence
    cmpxchg atomicrmw getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp
    ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp phi select freeze call va_arg
    landingpad catchpad cleanuppad
    """.split()
)
