"""Each scope's disagreements, sorted by cause, so that one cause gives one finding."""

from collections.abc import Iterator
from functools import cached_property

from dllint.facts.llvm.history import Outdated, misplaced_c_type, outdated
from dllint.facts.llvm.layout import TYPE_KINDS, Key, LlvmLayout
from dllint.facts.llvm.targets import Target
from dllint.ir.mlir.table import FORMATS
from dllint.layout.compare import (
    Difference,
    Match,
    contradictions,
    first_omission,
    lay_out_alike,
    match_target,
)
from dllint.layout.document import Document
from dllint.layout.faults import SpecFaults, unknown_components
from dllint.layout.register_only import StructUses
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import ALWAYS_IMPORTED, Exported, export
from dllint.layout.statements import AttachedTarget, LayoutString, TargetMention
from dllint.syntax import values as v
from dllint.syntax.tables import Entry

__all__ = ["Difference", "Match", "ScopeAnalysis", "analyses", "loose_pairs", "match_target"]

_LLVM_OPS = [name for name in FORMATS if name.startswith("llvm.")]
_LOOSE_NAMES = (("data_layout", "target_triple"), ("llvm.data_layout", "llvm.target_triple"))


def loose_pairs(document: Document) -> Iterator[tuple[LayoutString, TargetMention, Target]]:
    """A string beside a triple in any dictionary other than a scope's own."""
    of_scopes = {attribute.block for scope in document.scopes for attribute in scope.attributes}
    for block, attributes in document.dictionaries.items():
        named = {attribute.name: attribute for attribute in attributes}
        for layout_name, triple_name in _LOOSE_NAMES[: 1 if block in of_scopes else 2]:
            if layout_name in named and triple_name in named:
                string = document.layout_string(named[layout_name])
                mention = document.target_mention(named[triple_name])
                is_stated = string and string.text and string.parsed.is_valid
                if string and is_stated and mention and mention.target:
                    yield string, mention, mention.target


def _mentions_of(attached: AttachedTarget, release: int) -> list[TargetMention]:
    """Both, if its string contradicts its triple. That is one fault, and either may be right."""
    string, mention = attached
    if not (string and mention and mention.target):
        return [attached.as_mention]
    is_faulty = match_target(string.layout, True, mention.target, release).contradicted
    return [mention, attached.as_mention] if is_faulty else [attached.as_mention]


def analyses(document: Document) -> list["ScopeAnalysis"]:
    return document.derived(_analyse_all)


def _analyse_all(document: Document) -> list["ScopeAnalysis"]:
    scopes = dict.fromkeys([*document.scopes, document.implicit_module])
    faults: dict[Scope | None, SpecFaults] = {}
    for scope in scopes:
        faults[scope] = SpecFaults(scope, faults.get(scope.parent))
    return [ScopeAnalysis(document, each, faults[each]) for each in scopes if each.stands_alone]


class ScopeAnalysis:
    def __init__(self, document: Document, scope: Scope, faults: SpecFaults) -> None:
        self.document, self.scope, self.release = document, scope, document.release
        self.exported: Exported = export(scope.own_pairs, document.dialects)
        self.has_string = bool(scope.string or scope.attribute("llvm.data_layout"))
        self.spec_faults = faults
        refused = unknown_components(scope.string) if scope.string else None
        self.string = None if refused is None else scope.string  # only if it can be made out
        # The components of `layout` that a fault leaves unknown.
        self.unknown_keys = refused or set() if self.has_string else faults.components
        self.attached = scope.attached_in_force
        mentions = _mentions_of(self.attached, self.release) if self.attached else scope.mentions
        known = [(mention, target) for mention in mentions if (target := mention.target)]
        # With one unknown target among several, the layout may well be that one's.
        self.targets = known if len(known) == len(mentions) else []

    @property
    def layout(self) -> LlvmLayout | None:
        """What export writes, less the `unknown_keys`. None if nothing of it is known."""
        if self.has_string:
            return self.string and self.string.layout
        return self.exported.layout if self.spec_faults.is_legible else None

    @property
    def states_layout(self) -> bool:
        return self.has_string or bool(self.exported.layout.stated or self.unknown_keys)

    @property
    def is_from_compiler(self) -> bool:
        """Whether the spec is complete in the way that MLIR's importer makes it."""
        return all(key in self.exported.sources for key in ALWAYS_IMPORTED)

    @cached_property
    def is_bound_for_llvm(self) -> bool:
        has_triple = any(mention.triple for mention in self.scope.mentions)
        return has_triple or self.scope.body.first(*_LLVM_OPS) is not None

    @cached_property
    def awaits_layout(self) -> bool:
        """Whether a pass is yet to add one: `--llvm-target-to-data-layout`,
        `--convert-gpu-to-rocdl`, or the lowering of the dialect that attached a target.
        """
        if self.has_string:
            return False
        if self.attached:
            return True
        named_by = {mention.named_by for mention in self.scope.mentions}
        if "#rocdl.target" in named_by:
            return self.scope.body.first("gpu.func") is not None
        return self.scope.attribute("llvm.target") is not None

    @cached_property
    def struct_uses(self) -> StructUses:
        return StructUses(self.scope.body)

    @cached_property
    def entries(self) -> dict[Key, Entry]:
        """The entry behind each key of the exported layout."""
        firsts = (
            {entry.key: entry for entry in reversed(self.scope.spec.entries)}
            if self.scope.spec
            else {}
        )
        return {key: firsts[source] for key, source in self.exported.sources.items()}

    def spec_decides(self, key: v.Value) -> bool:
        """Whether the entry in force for a key, or the lack of one, can be relied on."""
        return self.spec_faults.is_legible and key not in self.spec_faults.keys

    @cached_property
    def matches(self) -> list[Match]:
        if self.layout is None:
            return []
        return [
            match_target(self.layout, self.has_string, target, self.release)
            for _, target in self.targets
        ]

    @cached_property
    def target_layouts(self) -> list[LlvmLayout]:
        """Every layout that is right for one of the scope's targets."""
        return [layout for match in self.matches for layout in match.references]

    @cached_property
    def against_target(self) -> tuple[Key, ...]:
        """The keys that contradict the target, or every target if there are several."""
        if not self.matches or not all(match.contradicted for match in self.matches):
            return ()
        repeated = self.string.parsed.repeated_keys if self.string else ()
        unsettled = {*repeated, *self.unknown_keys}
        return tuple(key for key in self.matches[0].contradicted if key not in unsettled)

    @cached_property
    def omitted_for_target(self) -> Difference | None:
        """Once what it states wrongly is put right. For a string, that is all of it."""
        if not self.matches or self.layout is None or (self.against_target and self.string):
            return None
        wanted, faulty = self.matches[0].wanted.layout, {*self.against_target, *self.unknown_keys}
        right = {key: wanted.alignment(key) for key in faulty if key.kind in TYPE_KINDS}
        layout = LlvmLayout({**self.layout.stated, **right})
        if any(lay_out_alike(layout, reference) for reference in self.target_layouts):
            return None
        # LLVM upgrades an older release's string as it reads an .ll file.
        if self.scope.unit.source.language.infers_layout and any(
            row.layout.stated == layout.stated for row in self.targets[0][1].variants
        ):
            return None
        found = first_omission(self.struct_uses, layout, self.target_layouts)
        return None if found and self.awaits_layout else found

    @property
    def is_for_every_module(self) -> bool:
        """Whether it is a sound string in a compiler's source, which any type may meet."""
        parsed = self.string.parsed if self.string else None
        is_sound = parsed and parsed.is_valid and not (parsed.repeated_keys or self.against_target)
        return self.document.source.language.serves_every_module and bool(is_sound)

    @cached_property
    def outdated(self) -> Outdated | None:
        if not self.is_for_every_module or not self.layout or self.is_right_for_c:
            return None
        return outdated(self.layout, self.release, self.targets[0][1] if self.targets else None)

    @cached_property
    def omitted_c_type(self) -> Key | None:
        if not self.is_for_every_module or not self.layout or not self.matches:
            return None
        match = self.matches[0]
        return misplaced_c_type(self.layout, (match.wanted.layout, *match.references))

    @property
    def is_right_for_c(self) -> bool:
        return bool(self.matches) and self.omitted_c_type is None

    @cached_property
    def against_string(self) -> tuple[Key, ...]:
        """The spec's keys that contradict the string, less those where the string is at fault."""
        if not self.string:
            return ()
        keys = contradictions(self.exported.layout, False, self.string.layout)
        keys = tuple(key for key in keys if key not in self.unknown_keys)
        if self.against_target:
            wrong = contradictions(self.exported.layout, False, self.matches[0].wanted.layout)
            return tuple(key for key in keys if key in wrong)
        return keys
