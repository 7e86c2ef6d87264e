"""The modules of a program have different layouts or architectures.

## What it finds
A module whose layout differs from that of most others in any component, and a module for another
architecture. Two spellings of one layout agree. A module that states no layout takes its partners',
as it does when it is built, and gets [missing-layout](#missing-layout) if its code depends on that.

## What MLIR does
It verifies each file alone. `llvm-link` warns, and then keeps one layout for all the code, so the
other module's offsets may change. LLVM's JIT refuses the module.

## Example
```mlir
module attributes {llvm.data_layout = "e-i64:64-i128:128"} {
  llvm.func @scale(i128) -> i128
}
// -----
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @scale(%n: i128) -> i128 {
    llvm.return %n : i128
  }
}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "e-i64:64-i128:128"} {
  llvm.func @scale(i128) -> i128
}
// -----
module attributes {llvm.data_layout = "e-i64:64-i128:128"} {
  llvm.func @scale(%n: i128) -> i128 {
    llvm.return %n : i128
  }
}
```
"""

from collections.abc import Callable, Hashable, Iterator
from fnmatch import fnmatch

from dllint.base.wording import clip, count, quote, series
from dllint.facts.llvm.layout import Alignment, Key, Kind, LlvmLayout, component_text
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.program import Program
from dllint.memory.link.summary import Module

_MOST_COMPONENTS = 6
_I1 = Key(Kind.INTEGER, 1), Alignment(8, 8)
# CUDA's library is made to fit either of its layouts. See llvm/lib/Linker/IRMover.cpp.
_LIBDEVICE = "*libdevice*.10.*"


@rule("link-layout-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    modules = [
        module for module in program.modules if not fnmatch(module.site.path or "", _LIBDEVICE)
    ]
    targeted = [module for module in modules if module.architecture]
    foreign = set()
    for odd, usual, number in _odd_ones(targeted, lambda module: module.architecture, program):
        foreign.add(odd.site)
        yield Finding(
            odd.site.span,
            f"this module is for {clip(odd.triple)}, but {_others(number, 'is', 'are')} for "
            f"{clip(usual.triple)}",
            f"compile it for {clip(usual.triple)}",
            [note(usual.site, f"this module is for {clip(usual.triple)}")],
            path=odd.site.path,
        )
    laid_out = [
        module
        for module in modules
        if module.layout and module.layout.stated and module.site not in foreign
    ]
    if any(module.is_from_spec for module in laid_out):
        laid_out = [*map(_as_before_import, laid_out)]
    for odd, usual, number in _odd_ones(laid_out, _settings, program):
        yield _finding(odd, usual, number)


def _as_before_import(module: Module) -> Module:
    """Return the module without the `i1:8` that MLIR's importer adds to every layout."""
    stated = module.layout.stated.items() if module.layout else ()
    return module._replace(layout=LlvmLayout(dict(setting for setting in stated if setting != _I1)))


def _settings(module: Module) -> Hashable:
    return module.layout and frozenset(module.layout.canonical.items())


def _odd_ones(
    modules: list[Module], key: Callable[[Module], Hashable], program: Program
) -> Iterator[tuple[Module, Module, int]]:
    """Yield each module outside the largest group, with one of that group and its size."""
    groups: dict[Hashable, list[Module]] = {}
    for module in modules:
        groups.setdefault(key(module), []).append(module)
    usual = max(groups.values(), key=_standing, default=[])
    example = min(usual, key=lambda member: member.site.path not in program.named, default=None)
    for group in groups.values():
        if example and group is not usual:
            yield from ((module, example, len(usual)) for module in group)


def _standing(group: list[Module]) -> tuple[int, ...]:
    """Return a group's rank. Of two as large, the one that states more is likelier to be right."""
    stated = max(len(module.layout.stated) if module.layout else 0 for module in group)
    return len(group), any(module.is_right_for_target for module in group), stated


def _finding(odd: Module, usual: Module, number: int) -> Finding:
    assert odd.layout
    assert usual.layout
    ours, theirs, wanted = odd.layout.canonical, usual.layout.canonical, quote(str(usual.layout))
    keys = [key for key in {**theirs, **ours} if ours.get(key) != theirs.get(key)]
    listed = [f"{_text(odd.layout, key)} against {_text(usual.layout, key)}" for key in keys]
    if len(listed) > _MOST_COMPONENTS:
        listed[_MOST_COMPONENTS:] = [f"{len(listed) - _MOST_COMPONENTS} more"]
    others = "another module's" if number == 1 else f"that of {count(number, 'other module')}"
    return Finding(
        odd.site.span,
        f"this module's layout differs from {others}: {series(listed)}",
        f"build all the modules with one layout; for this one that is {wanted}",
        [note(usual.site, "the layout that it is linked with")],
        path=odd.site.path,
    )


def _text(layout: LlvmLayout, key: Key) -> str:
    setting = layout.stated.get(key, layout.canonical.get(key))
    return f"no {key.kind}{key.number or ''}" if setting is None else component_text(key, setting)


def _others(number: int, singular: str, plural: str) -> str:
    return f"another {singular}" if number == 1 else f"{number} others {plural}"
