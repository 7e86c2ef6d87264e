"""Each scope's disagreements, sorted by cause, so that one cause gives one finding."""

from collections.abc import Iterator
from functools import cached_property

from dllint.analysis.compare import (
    Difference,
    Match,
    contradictions,
    first_omission,
    lay_out_alike,
    match_target,
)
from dllint.analysis.register_only import StructUses
from dllint.llvm.history import Outdated, misplaced_c_type, outdated
from dllint.llvm.layout import (
    Key,
    LlvmLayout,
)
from dllint.llvm.targets import Target
from dllint.model.document import Document
from dllint.model.op_table import OPS
from dllint.model.scopes import Scope
from dllint.model.statements import LayoutString, TargetMention
from dllint.sizes.translate import ALWAYS_IMPORTED, Exported, export
from dllint.syntax.tables import Entry

__all__ = ["Difference", "Match", "ScopeAnalysis", "analyses", "loose_pairs", "match_target"]

_LLVM_OPS = [name for name in OPS if name.startswith("llvm.")]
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


def analyses(document: Document) -> list["ScopeAnalysis"]:
    return document.derived(_analyse_all)


def _analyse_all(document: Document) -> list["ScopeAnalysis"]:
    scopes = dict.fromkeys([*document.scopes, document.implicit_module])
    return [ScopeAnalysis(document, scope) for scope in scopes if scope.stands_alone]


class ScopeAnalysis:
    def __init__(self, document: Document, scope: Scope) -> None:
        self.document, self.scope, self.release = document, scope, document.release
        self.exported: Exported = export(scope.own_pairs)
        self.string: LayoutString | None = None  # only if LLVM takes it
        if scope.string and scope.string.parsed.is_valid:
            self.string = scope.string
        self.has_string = bool(scope.string or scope.attribute("llvm.data_layout"))
        known = [(mention, target) for mention in scope.mentions if (target := mention.target)]
        # With one unknown target among several, the layout may well be that one's.
        self.targets = known if len(known) == len(scope.mentions) else []

    @property
    def layout(self) -> LlvmLayout | None:
        """What export writes. None if that is unknown, or export fails."""
        if self.has_string:
            return self.string and self.string.layout
        return self.exported.layout if self.scope.is_readable else None

    @property
    def states_layout(self) -> bool:
        return self.has_string or bool(self.exported.layout.stated)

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
        """Whether `--llvm-target-to-data-layout` or `--convert-gpu-to-rocdl` is yet to add one."""
        if self.has_string:
            return False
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

    @cached_property
    def is_known(self) -> bool:
        """Whether all of the scope's layout can be read, and has a meaning."""
        return (
            self.scope.is_readable
            and not self.scope.combination.is_broken
            and not self.exported.is_faulty
            and (not self.has_string or self.string is not None)
        )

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
        return tuple(key for key in self.matches[0].contradicted if key not in repeated)

    @cached_property
    def omitted_for_target(self) -> Difference | None:
        if not self.matches or self.against_target or self.layout is None:
            return None
        if any(lay_out_alike(self.layout, reference) for reference in self.target_layouts):
            return None
        # LLVM upgrades an older release's string as it reads an .ll file.
        is_upgraded = self.scope.unit.source.language.infers_layout and any(
            row.layout.stated == self.layout.stated for row in self.targets[0][1].variants
        )
        if not self.is_known or is_upgraded:
            return None
        found = first_omission(self.struct_uses, self.layout, self.target_layouts)
        return None if found and self.awaits_layout else found

    @property
    def is_for_every_module(self) -> bool:
        """Whether it is a sound string in a compiler's source, which any type may meet."""
        is_sound = self.string and not self.string.parsed.repeated_keys and not self.against_target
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
        if self.against_target:
            wrong = contradictions(self.exported.layout, False, self.matches[0].wanted.layout)
            return tuple(key for key in keys if key in wrong)
        return keys
