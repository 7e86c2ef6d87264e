"""What dllint knows of each dialect. Built-in ones and those from settings share one model."""

from collections.abc import Iterable
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.facts.dlti import DL_SPEC, PROPERTIES

MODULE = "builtin.module"
GPU_MODULE = "gpu.module"
TRIPLE_NAMES = ("llvm.target_triple", "cir.triple")
# The layout attributes of other dialects, which are lists of `name = value` fields.
FIELD_ATTRIBUTES = frozenset({"ptr.spec", "cir.ptr_spec", "cir.record_layout"})


class Dialect(NamedTuple):
    """What the settings declare about one dialect."""

    name: str
    scopes: tuple[str, ...] = ()  # ops that open a layout scope
    specs: tuple[str, ...] = ()  # attributes with the entry syntax of #dlti.dl_spec
    keys: tuple[tuple[str, str], ...] = ()  # (DLTI property, this dialect's identifier for it)
    pointers: tuple[str, ...] = ()  # types with the entries and sizes of !llvm.ptr
    triple_attributes: tuple[str, ...] = ()  # a scope's attributes that hold its triple

    @property
    def spec_words(self) -> tuple[str, ...]:
        """The words of which a text must have one to hold a spec of this dialect."""
        return (*self.specs, *(f"{name.partition('.')[0]}<" for name in self.specs))


BUILT_IN = (
    Dialect("builtin", scopes=(MODULE,)),
    Dialect("gpu", scopes=(GPU_MODULE,)),
    Dialect(
        "dlti",
        specs=(DL_SPEC,),
        keys=tuple((name, known.key) for name, known in PROPERTIES.items()),
    ),
)

# The dialects in mlir-opt. None but `dlti` takes string keys.
UPSTREAM = frozenset(
    """
    acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex
    dlti emitc func gpu index irdl linalg llvm math memref mesh ml_program mpi nvgpu nvvm omp pdl
    pdl_interp ptr quant rocdl scf shape shard smt sparse_tensor spirv tensor tosa transform ub
    vector wasmssa x86 x86vector xegpu xevm
    """.split()  # noqa: SIM905
)


class Dialects:
    """The dialects in force for a run."""

    def __init__(self, dialects: Iterable[Dialect]) -> None:
        known = tuple(dialects)
        self.names = frozenset(dialect.name for dialect in known)
        self.declared_names = self.names - {dialect.name for dialect in BUILT_IN}
        self.scopes = frozenset(op for dialect in known for op in dialect.scopes)
        self.specs = frozenset(spec for dialect in known for spec in dialect.specs)
        # The attributes and types that are parsed like a built-in one, as a file writes them.
        pointers = (f"!{name}" for dialect in known for name in dialect.pointers)
        self.parsed_names = frozenset([*(f"#{name}" for name in self.specs), *pointers])
        triples = (name for dialect in known for name in dialect.triple_attributes)
        self.triple_attributes = (*TRIPLE_NAMES, *triples)
        self._properties = {key: name for dialect in known for name, key in dialect.keys}
        self.keys = tuple(self._properties)
        self._scopes_listed = UPSTREAM | {dialect.name for dialect in known if dialect.scopes}

    def declared_property(self, key: str) -> str | None:
        return self._properties.get(key)

    def property_of(self, key: str) -> str | None:
        """Return the DLTI property that a key names, as declared or by its last segment."""
        prefix, _, last = key.rpartition(".")
        by_segment = last if prefix and last in PROPERTIES else None
        return self._properties.get(key, by_segment)

    def is_declared_scope(self, op: str) -> bool:
        return op in self.scopes and op not in (MODULE, GPU_MODULE)

    def opens_no_scope(self, op: str) -> bool:
        """Return whether an op surely opens no layout scope. One of an unknown dialect may."""
        return op not in self.scopes and op.partition(".")[0] in self._scopes_listed


@memoised
def with_declared(declared: tuple[Dialect, ...]) -> Dialects:
    return Dialects((*BUILT_IN, *declared))
