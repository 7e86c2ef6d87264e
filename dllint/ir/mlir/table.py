"""The custom form of each op that the rules use. See ir/formats.py, and `CustomParser`'s methods.

A row covers every release from 16 on. The generic form needs no row.
"""

import re

from dllint.ir.names import ARITHMETIC
from dllint.syntax.op_starts import SHORT_NAMES

# The ops of the LLVM dialect that have one name in LLVM IR, and one form between them.
CASTS = ("bitcast", "addrspacecast", "ptrtoint", "inttoptr", "trunc", "zext", "sext")
# LLVM's calling conventions are many, and each release adds some.
CONVENTION = re.compile(rb"\w*cc\w*|(?:spir|ptx|amdgpu|hhvm|x86|arm|aarch64|riscv)_\w+")

LINKAGES = (
    "private|internal|available_externally|linkonce|weak|common|appending|extern_weak|"
    "linkonce_odr|weak_odr|external"
)
_ORDERING = "not_atomic|unordered|monotonic|acquire|release|acq_rel|seq_cst"
_SCOPE = "{ syncscope $group }"
_ATOMIC = f"{{ atomic {_SCOPE} {_ORDERING} }}"
_VOLATILE = "{ volatile=volatile_ }"
_PROPERTIES = "{ $properties } { $attributes }"  # MLIR 24 prints the first in place of the second
_OVERFLOW = "{ overflow $group:< }"
_CAST = (
    f"{{ nneg|nonnull }} $operand {_OVERFLOW} {{ dereferenceable $group:< }} {_PROPERTIES} "
    ": $type:0 to $type:result"
)
_ARITHMETIC = f"{{ disjoint|exact }} $operand , $operand {_OVERFLOW} {_PROPERTIES} : $type:result"
_CALLEE = "{ $convention } { none|notail|tail|musttail } $callee $operands:("
_CALL_END = (
    "{ vararg $variadic_type } { $group:[ } { $attributes } : $call_type"  # with any bundles
)
# The memref and vector ops of MLIR 24.
_HINTS = "{ $named:alignment|nontemporal|invariant }* { $attributes }"
_ELEMENT = f"$operand $operands:[ {_HINTS}"
_ALLOCATION = f"$operands:( {{ $operands:[ }} {_HINTS} : $type:result"
_FUNCTION = "$symbol $parameters { -> $result_types }"
_BODY = "{ attributes $attributes } { $body }"
_GENERIC_ONLY = "$never"

FORMATS = {
    "llvm.func": f"{{ {LINKAGES}=linkage }} {{ hidden|protected }} "
    f"{{ unnamed_addr|local_unnamed_addr }} {{ $convention }} {_FUNCTION} "
    f"{{ vscale_range $group }} {{ comdat $group }} {_BODY}",
    "func.func": f"{{ public|private|nested=sym_visibility }} {_FUNCTION} {_BODY}",
    "gpu.func": f"{_FUNCTION} {{ workgroup $group }} {{ private $group }} "
    f"{{ kernel=gpu.kernel }} {_BODY}",
    "llvm.call": f"{_CALLEE} {_CALL_END}",
    "llvm.invoke": f"{_CALLEE} to $successor unwind $successor {_CALL_END}",
    "func.call": f"$symbol $operands:( {_PROPERTIES} : $call_type",
    "gpu.launch_func": "{ async } { $group:[ } { $group:< } $symbol { clusters in $group } "
    "blocks in $group threads in $group { : $type:dimensions } "
    "{ dynamic_shared_memory_size $value } { cooperative } { args $typed_operands } "
    "{ $attributes }",
    "llvm.mlir.global": f"{{ {LINKAGES}=linkage }} {{ hidden|protected }} "
    "{ thread_local=thread_local_ { $group } } { unnamed_addr|local_unnamed_addr } "
    "{ thread_local=thread_local_ { $group } } { constant=constant } $symbol $initial_value "
    "{ comdat $group } { $attributes } { : $type:global_type } { $body }",
    "llvm.mlir.addressof": "$symbol { $attributes } : $type:result",
    "llvm.mlir.constant": "$parenthesised:value { $attributes } : $type:result",
    "arith.constant": "{ $attributes } $attribute:value",
    "llvm.alloca": "{ inalloca=inalloca } $operand x $type:elem_type { $attributes } : $call_type",
    "llvm.getelementptr": "{ inbounds|nusw|nuw|none { | } }* { inrange $group:< } "
    "$operand $indices { $attributes } : $call_type { , $type:elem_type }",
    **{f"llvm.{name}": _CAST for name in CASTS},
    **{f"llvm.{name}": _ARITHMETIC for name in ARITHMETIC},
    "llvm.load": f"{_VOLATILE} $operand {_ATOMIC} {{ invariant }} {{ invariant_group }} "
    "{ dereferenceable $group:< } { noundef } { range $group:< } "
    f"{_PROPERTIES} : $type:0 {{ -> $type:result }}",
    "llvm.store": f"{_VOLATILE} $operand , $operand {_ATOMIC} {{ invariant_group }} "
    f"{_PROPERTIES} : $type:0 {{ , $type:1 }}",
    "llvm.atomicrmw": f"{_VOLATILE} {{ ignore_denormal_mode }} $keyword $operand , $operand "
    f"{_SCOPE} {_ORDERING} {_PROPERTIES} : $type:0 {{ , $type:1 }}",
    "llvm.cmpxchg": f"{{ weak=weak }} {_VOLATILE} $operand , $operand , $operand {_SCOPE} "
    f"{_ORDERING} {_ORDERING} {_PROPERTIES} : $type:0 {{ , $type:1 }}",
    "llvm.extractvalue": "$operand $indices { $attributes } : $type:0",
    "llvm.insertvalue": "$operand , $container $indices { $attributes } : $type:0",
    "llvm.intr.memcpy": _GENERIC_ONLY,
    "llvm.intr.memcpy.inline": _GENERIC_ONLY,
    "llvm.intr.memmove": _GENERIC_ONLY,
    "llvm.intr.memset": _GENERIC_ONLY,
    "llvm.intr.memset.inline": _GENERIC_ONLY,
    "llvm.intr.threadlocal.address": _GENERIC_ONLY,
    "llvm.intr.stacksave": "{ $attributes } : $type:result",
    "llvm.intr.stackrestore": "$operand { $attributes } { : $type:0 }",
    "memref.alloc": _ALLOCATION,
    "memref.alloca": _ALLOCATION,
    "memref.global": "{ $string:sym_visibility } { constant=constant } $symbol : $type:type "
    f"{{ = $elements }} {_HINTS}",
    "memref.get_global": "$symbol : $type:result { $attributes }",
    "memref.load": f"{_ELEMENT} : $type:0",
    "memref.store": f"$operand , {_ELEMENT} : $type:1",
    "vector.load": f"{_ELEMENT} : $type:0 , $type:result",
    "vector.store": f"$operand , {_ELEMENT} : $type:1 , $type:0",
    "affine.load": "$operand $affine_operands { $attributes } : $type:0",
    "affine.store": "$operand , $operand $affine_operands { $attributes } : $type:1",
    "omp.map.info": "var_ptr $mapped_pointer $rest",
    "transform.dlti.query": "$bracketed:keys at $operand { $attributes } : $call_type",
    "builtin.unrealized_conversion_cast": "{ $operand { , $operand }* : $operand_types } "
    "to $type:result { , $type:result }* { $attributes }",
}
# The attribute that the generic form keeps an op's symbol in, if not `sym_name`.
SYMBOL_ATTRIBUTES = {
    **dict.fromkeys(("llvm.call", "llvm.invoke", "func.call"), "callee"),
    "gpu.launch_func": "kernel",
    "llvm.mlir.addressof": "global_name",
    "memref.get_global": "name",
}
# Which segment of the generic form's operands is the arguments, by the number of segments.
ARGUMENT_SEGMENTS = {
    "llvm.call": {2: 0},
    "llvm.invoke": {3: 0, 4: 0},
    "gpu.launch_func": {9: 8, 13: 11},
}
SHORT_NAME_OF = {full: short for short, full in SHORT_NAMES.items()}
