"""Works out which LLVM data layout the code in a scope gets. Nothing else in dllint decides that.

MLIR translates one module to LLVM IR, and reads only that op's own attributes: its
`llvm.data_layout` if it has one, and otherwise its spec (`prepareLLVMModule` in
mlir/lib/Target/LLVMIR/ModuleTranslation.cpp). So a scope never inherits an LLVM layout, although
MLIR's own queries do combine nested specs. What a scope leaves out may still come from its target,
from the project's settings, or from the modules that it is linked with.
"""

from functools import cached_property

from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE
from dllint.facts.llvm.layout import Key, LlvmLayout
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.targets import Target
from dllint.layout.compare import Match, match_target
from dllint.layout.faults import spec_faults, unknown_components
from dllint.layout.parsed_unit import LAYOUT_STRING, ParsedUnit
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import ALWAYS_IMPORTED, Exported, export
from dllint.layout.statements import LayoutString, TargetMention
from dllint.syntax.tables import Entry

# These two are as far apart as real targets get. One is wide and naturally aligned, and the other
# is narrow and not aligned at all.
_EXTREMES = (
    "i64:64-i128:128-f80:128",
    "p:16:8-i16:8-i32:8-i64:8-f16:8-f32:8-f64:8-f80:8-f128:8-v64:8-v128:8-a:8:8",
)


def resolve_layout(scope: Scope) -> "ScopeLayout":
    """Return the LLVM layout of a scope's code.

    A nested module that says nothing of its layout or target counts as part of the one around it.
    """
    while scope.parent and not scope.stands_alone:
        scope = scope.parent
    resolved = scope.unit.derived(_resolved_scopes)
    if scope not in resolved:
        resolved[scope] = ScopeLayout(scope)
    return resolved[scope]


def _resolved_scopes(unit: ParsedUnit) -> "dict[Scope, ScopeLayout]":
    return {}


class ScopeLayout:
    """The LLVM layout of one scope, in the three forms that callers need.

    - `layout` is what the scope itself states, which is what export writes.
    - `in_force` is the one layout that its code will most likely be compiled under.
    - `candidates` are all the layouts that it could be compiled under.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope, self.release = scope, scope.unit.release
        self.exported: Exported = export(scope.own_pairs, scope.unit.dialects)
        self.spec_faults = spec_faults(scope)
        self.has_string = bool(scope.string or scope.attribute(LAYOUT_STRING))
        refused = unknown_components(scope.string) if scope.string else None
        # A string that is too garbled to tell what it sets is treated as unknown.
        self.string = None if refused is None else scope.string
        # These are the components of `layout` that a fault leaves unknown.
        self.unknown_keys = (refused or set()) if self.has_string else self.spec_faults.components
        self.attached = scope.attached_in_force

    # What the scope states.

    @property
    def layout(self) -> LlvmLayout | None:
        """Return what export writes, without the `unknown_keys`, or None if faults hide it all."""
        if self.has_string:
            return self.string and self.string.layout
        return self.exported.layout if self.spec_faults.is_legible else None

    @property
    def states_layout(self) -> bool:
        """Return whether the scope has a string, or a spec with an entry that export writes."""
        return self.has_string or bool(self.exported.layout.stated or self.unknown_keys)

    @property
    def is_from_compiler(self) -> bool:
        """Return whether the spec has every entry that MLIR's importer always writes."""
        return all(key in self.exported.sources for key in ALWAYS_IMPORTED)

    @cached_property
    def entries(self) -> dict[Key, Entry]:
        """Return the spec's entry behind each component of the exported layout."""
        entries = self.scope.spec.entries if self.scope.spec else []
        firsts = {entry.key: entry for entry in reversed(entries)}
        return {key: firsts[source] for key, source in self.exported.sources.items()}

    @cached_property
    def awaits_layout(self) -> bool:
        """Return whether a later pass will give the scope its target's layout.

        That pass is `--llvm-target-to-data-layout`, `--convert-gpu-to-rocdl`, or the lowering of
        the dialect that attached a target.
        """
        if self.has_string:
            return False
        if self.attached:
            return True
        if any(mention.named_by == "#rocdl.target" for mention in self.scope.mentions):
            return self.scope.body.first("gpu.func") is not None
        return self.scope.attribute("llvm.target") is not None

    # What its targets say.

    @cached_property
    def mentions(self) -> list[TargetMention]:
        """Return the places that name the scope's targets, whether dllint knows them or not."""
        if not self.attached:
            return self.scope.mentions
        string, mention = self.attached
        if string and mention and mention.target:
            match = match_target(string.layout, True, mention.target, self.release)
            if match.contradicted:  # That is one fault, and either of the two may be right.
                return [mention, self.attached.as_mention]
        return [self.attached.as_mention]

    @cached_property
    def targets(self) -> list[tuple[TargetMention, Target]]:
        """Return the scope's targets, or none if one is unknown: the layout may be that one's."""
        known = [(mention, target) for mention in self.mentions if (target := mention.target)]
        return known if len(known) == len(self.mentions) else []

    @cached_property
    def matches(self) -> list[Match]:
        """Return how the stated layout compares with each of the `targets`."""
        if self.layout is None:
            return []
        return [
            match_target(self.layout, self.has_string, target, self.release)
            for _, target in self.targets
        ]

    @cached_property
    def target_layouts(self) -> list[LlvmLayout]:
        """Return every layout that is right for one of the scope's targets."""
        return [layout for match in self.matches for layout in match.references]

    @cached_property
    def against_target(self) -> tuple[Key, ...]:
        """Return the components that contradict the target. With several, all must disagree."""
        if not self.matches or not all(match.contradicted for match in self.matches):
            return ()
        repeated = self.string.parsed.repeated_keys if self.string else ()
        unsettled = {*repeated, *self.unknown_keys}
        return tuple(key for key in self.matches[0].contradicted if key not in unsettled)

    # What comes from outside the file.

    @property
    def declared(self) -> LlvmLayout | None:
        """Return the layout that the project's settings expect of a top module."""
        expected = self.scope.unit.expected_layout
        return expected.layout if expected and self.scope.is_top_module else None

    @property
    def borrowed(self) -> LlvmLayout | None:
        """Return the layout of the modules that this one is linked with, if it states none itself.

        `Document.linked_with` supplies that layout.
        """
        can_borrow = self.scope.is_host and not (self.states_layout or self.attached)
        return self.scope.unit.partners_layout if can_borrow else None

    # The answers.

    @cached_property
    def string_in_force(self) -> LayoutString | None:
        """Return the string that LLVM gets: the scope's own, or that of an attached target."""
        return self.attached.string if self.attached else self.scope.string

    @cached_property
    def completed_by(self) -> TargetMention | None:
        """Return the target whose layout supplies what the scope leaves out of `in_force`."""
        if self.borrowed or (self.string_in_force and self.string_in_force.text):
            return None
        # A GPU module is serialised under its target's layout. A host's spec is all that it gets.
        is_open = self.awaits_layout or self.scope.op.name == GPU_MODULE
        if not self.has_string and self.exported.layout.stated and not is_open:
            return None
        return self.mentions[0] if self.mentions and self.mentions[0].target else None

    @cached_property
    def in_force(self) -> LlvmLayout | None:
        """Return the layout that the code will most likely get, or None if LLVM would refuse it."""
        if string := self.string_in_force:
            stated = string.layout if string.parsed.is_valid else None
        else:
            stated = None if self.has_string or self.exported.is_faulty else self.exported.layout
        if stated is None:
            return None
        if self.completed_by and (target := self.completed_by.target):
            return _completed(stated, target.current(self.release).layout)
        return stated if stated.stated else self.borrowed or self.declared or stated

    @property
    def when_linked(self) -> LlvmLayout | None:
        """Return the layout to compare with other modules', or None if it is not settled yet."""
        if self.unknown_keys or self.awaits_layout:
            return None
        if self.states_layout:
            return self.layout
        if outside := self.borrowed or self.declared:
            return outside
        return None if self.scope.unit.declared_triple else self.layout

    @property
    def whole_layout(self) -> LlvmLayout | None:
        """Return a layout that is meant to be complete, unlike a spec with a few entries."""
        if self.string and self.string.text:
            return self.string.layout
        if self.is_from_compiler and not self.has_string:
            return self.layout
        return self.borrowed or self.declared

    @cached_property
    def candidates(self) -> list[LlvmLayout]:
        """Return the layouts that the code could get. A size is certain only if they all agree."""
        if self.layout is None:
            return _extremes()
        if self.borrowed:
            return [self.borrowed]
        if self.string and self.string.text and not self.against_target:
            return [self.string.layout]
        known = self.target_layouts or ([self.whole_layout] if self.whole_layout else [])
        bases = known or _extremes()
        if self.against_target:
            return [self.layout, *bases]
        completed = [_completed(self.layout, base) for base in bases]
        # Export folds constants and aligns accesses under what the scope itself states, so that
        # counts too, unless a layout is still to come.
        is_to_come = self.awaits_layout or self.scope.unit.source.language.infers_layout
        return completed if is_to_come and known else [*completed, self.layout]


def _completed(stated: LlvmLayout, base: LlvmLayout) -> LlvmLayout:
    return LlvmLayout({**base.stated, **stated.stated})


def usual_host_layout() -> LlvmLayout:
    """Return all that x86-64 and AArch64 agree on. Code with no target mostly runs on one."""
    return parse_string("e-i64:64-i128:128", releases.DEFAULT).layout


def _extremes() -> list[LlvmLayout]:
    return [parse_string(text, releases.DEFAULT).layout for text in _EXTREMES]
