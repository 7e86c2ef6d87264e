"""The prefilter: which rules can fire on a text, by the words that they declare."""

from __future__ import annotations

from dllint.inputs.languages import is_ir, is_source
from dllint.settings import rule_names
from dllint.syntax.word_search import (
    DUMP,
    RUN_OPTION,
    UNREAD,
    may_hold_layout,
    may_hold_wide_layout,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dllint.settings.config import Settings
    from dllint.syntax.word_search import WordSearch

# In a larger text, looking for a word that is absent costs more than loading its rule.
_LARGEST_SIFTED = 2**21
_UNREAD_TEXT = "unread-text"
_OF_MODELS = {b"dl_spec", b"target_device", b"cir.record_layout"}  # triggers


def may_have_findings(path: str, words: WordSearch, settings: Settings) -> bool:
    """Return False if a plain search shows that a file need not even be cut into units."""
    if is_source(path):
        is_tidied = "unused-suppression" in settings.rules and words.has(b"dllint:")
        return may_hold_layout(words.data) or may_hold_wide_layout(words.data) or is_tidied
    if settings.programs_of(path):
        return True
    is_declared = any(settings.declared_for(path))
    if any(triggered(path, words, settings, is_declared)) or words.find_in_comments(RUN_OPTION):
        return True
    return words.has(DUMP) or (not is_ir(path) and may_hold_layout(words.data))


def triggered(path: str, words: WordSearch, settings: Settings, has_context: bool) -> Iterator[str]:
    """Yield the selected rules whose trigger words the text has.

    One without triggers always runs.
    """
    selected = settings.rules_for(path) - rule_names.linking()
    yield from _built_in(selected, words, settings, has_context)
    for name, rule in settings.plugin_rules.items() if words.data != UNREAD else ():
        if name in selected and (not rule.triggers or any(map(words.has, rule.triggers))):
            yield name


def _built_in(
    selected: set[str], words: WordSearch, settings: Settings, has_context: bool
) -> Iterable[str]:
    """Return the shipped rules to run. That is all of them if more is known than the text says."""

    def can_fire(name: str) -> bool:
        triggers = rule_names.triggers().get(name)
        return not triggers or any(map(words.has, triggers))

    names = [name for name in rule_names.groups() if name in selected]
    if words.data == UNREAD:
        return [name for name in names if name == _UNREAD_TEXT]
    # A rule that runs last keeps its document until then, so this one must not run on every dump.
    if not (words.has(DUMP) and can_fire(_UNREAD_TEXT)):
        names = [name for name in names if name != _UNREAD_TEXT]
    if has_context or any(map(words.has, settings.own_triggers)):
        return names
    if len(words.data) > _LARGEST_SIFTED:
        kept = [name for name in names if not _needs_pydantic(name) or can_fire(name)]
        return kept if any(map(can_fire, kept)) else []
    return filter(can_fire, names)


def _needs_pydantic(name: str) -> bool:
    """Return whether a rule loads Pydantic, which takes longer than any search for its triggers."""
    return not _OF_MODELS.isdisjoint(rule_names.triggers().get(name, ()))
