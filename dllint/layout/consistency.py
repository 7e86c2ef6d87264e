"""Finds where a scope's spec, string and target disagree, so that each cause gives one finding."""

from collections.abc import Iterator
from functools import cached_property

from dllint.facts.llvm.history import Outdated, misplaced_c_type, outdated
from dllint.facts.llvm.layout import TYPE_KINDS, Key, LlvmLayout
from dllint.facts.llvm.targets import Target
from dllint.ir.readers import READ_IN_FULL
from dllint.layout.compare import (
    Difference,
    Match,
    contradictions,
    first_omission,
    lay_out_alike,
    match_target,
)
from dllint.layout.document import Document
from dllint.layout.register_only import StructUses
from dllint.layout.resolver import ScopeLayout
from dllint.layout.scopes import Scope
from dllint.layout.statements import LayoutString, TargetMention
from dllint.syntax import values as v

__all__ = ["Difference", "Match", "ScopeAnalysis", "analyses", "loose_pairs", "match_target"]

_LLVM_OPS = [name for name in READ_IN_FULL if name.startswith("llvm.")]
_LOOSE_NAMES = (("data_layout", "target_triple"), ("llvm.data_layout", "llvm.target_triple"))


def loose_pairs(document: Document) -> Iterator[tuple[LayoutString, TargetMention, Target]]:
    """Yield each valid string that stands beside a known triple, apart from a scope's own pair."""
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
    """Return the analysis of each scope whose code is checked under a layout of its own."""
    return document.derived(_analyse_all)


def _analyse_all(document: Document) -> list["ScopeAnalysis"]:
    scopes = dict.fromkeys([*document.scopes, document.implicit_module])
    return [ScopeAnalysis(document, scope) for scope in scopes if scope.stands_alone]


class ScopeAnalysis(ScopeLayout):
    """A scope's LLVM layout, with what is wrong or missing in the way that the scope states it."""

    def __init__(self, document: Document, scope: Scope) -> None:
        super().__init__(scope)
        self.document = document

    @cached_property
    def is_bound_for_llvm(self) -> bool:
        """Return whether the scope names a triple or has ops of the LLVM dialect."""
        has_triple = any(mention.triple for mention in self.scope.mentions)
        return has_triple or self.scope.body.first(*_LLVM_OPS) is not None

    @cached_property
    def struct_uses(self) -> StructUses:
        """Return the index that tells where the scope's code depends on a struct's layout."""
        return StructUses(self.scope.body)

    def spec_decides(self, key: v.Value) -> bool:
        """Return whether the entry in force for a key, or the lack of one, can be relied on."""
        return self.spec_faults.is_legible and key not in self.spec_faults.keys

    @cached_property
    def omitted_for_target(self) -> Difference | None:
        """Return the first struct that is laid out wrongly because the scope leaves a setting out.

        Settings that contradict the target are reported apart, so they are taken as put right. A
        string with such a setting is replaced whole, and so it leaves nothing out.
        """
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
        """Return whether this is a sound string in a compiler's source code.

        The compiler gives it to every module that it makes, so it must be right for all types.
        """
        parsed = self.string.parsed if self.string else None
        is_sound = parsed and parsed.is_valid and not (parsed.repeated_keys or self.against_target)
        return self.document.source.language.serves_every_module and bool(is_sound)

    @cached_property
    def outdated(self) -> Outdated | None:
        """Return the later change to LLVM's layouts that a string in a compiler's source lacks."""
        if not self.is_for_every_module or not self.layout or self.is_right_for_c:
            return None
        return outdated(self.layout, self.release, self.targets[0][1] if self.targets else None)

    @cached_property
    def omitted_c_type(self) -> Key | None:
        """Return a C type that a string in a compiler's source places unlike its target."""
        if not self.is_for_every_module or not self.layout or not self.matches:
            return None
        match = self.matches[0]
        return misplaced_c_type(self.layout, (match.wanted.layout, *match.references))

    @property
    def is_right_for_c(self) -> bool:
        """Return whether the target is known and the layout places all of C's types as it does."""
        return bool(self.matches) and self.omitted_c_type is None

    @cached_property
    def against_string(self) -> tuple[Key, ...]:
        """Return where the spec contradicts the string, unless the string is the one at fault."""
        if not self.string:
            return ()
        keys = contradictions(self.exported.layout, False, self.string.layout)
        keys = tuple(key for key in keys if key not in self.unknown_keys)
        if self.against_target:
            wrong = contradictions(self.exported.layout, False, self.matches[0].wanted.layout)
            return tuple(key for key in keys if key in wrong)
        return keys
