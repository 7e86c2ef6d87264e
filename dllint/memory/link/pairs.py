"""Pairs each call and each declared global with the definition that it reaches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from dllint.base.skipping import LinkAccount, SkipReason
from dllint.base.wording import clip
from dllint.facts.llvm.conventions import HOSTS, Convention, default_convention, named_convention
from dllint.memory.calls.comparison import Comparison, compare
from dllint.memory.calls.prototypes import Prototype
from dllint.memory.calls.unmodelled import compare_anywhere
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.receivers import as_called, as_defined
from dllint.memory.link.summary import Call, Definition, Global, Module, Use
from dllint.memory.link.symbols import definers

INDIRECT_CALL = SkipReason(
    "indirect-call",
    "call through a pointer",
    "calls through pointers",
    "the function that it reaches is not known before the program runs",
    is_of_link=True,
)
UNKNOWN_TYPES = SkipReason(
    "unknown-types",
    "call with types that are not lowered yet",
    "calls with types that are not lowered yet",
    "link the module once its tensors and other dialects' types have become LLVM's",
    is_of_link=True,
)

OTHER_KIND = SkipReason(
    "other-kind",
    "symbol that is a function in one module and a global in another",
    "symbols that are functions in one module and globals in another",
    "unless that is meant, declare it as what it is",
    is_of_link=True,
)


class Link(NamedTuple):
    """A call, and the definition that it reaches."""

    caller: Module
    number: int  # the index in the caller's `calls`
    call: Call
    callee: Module
    definition: Definition
    comparison: Comparison

    @property
    def label(self) -> str:
        """The function's name as a message shows it."""
        return clip(f"@{self.call.symbol}")


class GlobalLink(NamedTuple):
    """A global's declaration, and the definition that it stands for."""

    symbol: str
    user: Module
    declared: Global
    uses: Sequence[Use]
    owner: Module
    defined: Global


class Pairs:
    """The uses of symbols between the modules of one program."""

    def __init__(
        self, modules: list[Module], open: Callable[[Module], ModuleCode], account: LinkAccount
    ) -> None:
        """`open` reads a module again. That is slow, so callers go module by module."""
        self.modules, self.open, self.account = modules, open, account
        self.definers = definers(modules)
        self._default_target = next(
            ((module.triple, module.abi) for module in modules if module.triple), ("", "")
        )
        self._compared = cache(self._compare)

    @cached_property
    def links(self) -> list[Link]:
        """Each group of calls whose function another module defines."""
        links = []
        for caller in self.modules:
            for offset in caller.indirect_calls:
                self.account.skip(INDIRECT_CALL, caller.site.path, offset)
            for number, call in enumerate(caller.calls):
                callee = self.definers.get(call.symbol)
                if callee and call.symbol in callee.globals:
                    self.account.skip(OTHER_KIND, call.site.path, call.site.span.start)
                if not (callee and (definition := callee.functions.get(call.symbol))):
                    continue
                if call.prototypes and definition.prototypes:
                    self.account.compare("call", call.sites)
                else:
                    self.account.skip(UNKNOWN_TYPES, call.site.path, call.site.span.start)
                link = Link(caller, number, call, callee, definition, Comparison(None, {}))
                links.append(self._judged(link))
        # So far every bit has counted as used. Only where that gives a fault is the code read.
        doubtful = [at for at, link in enumerate(links) if link.comparison.fault]
        for at in doubtful:
            call = as_called(links[at].call, links[at].number, self.open(links[at].caller))
            links[at] = self._judged(links[at]._replace(call=call))
        for at in sorted(doubtful, key=lambda at: links[at].callee.site):
            if links[at].comparison.fault:
                definition = as_defined(links[at].definition, self.open(links[at].callee))
                links[at] = self._judged(links[at]._replace(definition=definition))
        return links

    def _judged(self, link: Link) -> Link:
        """Return a link with its comparison. It is sound if any way of lowering makes it so."""
        target = self._target(link.caller)
        if link.caller.architecture and link.callee.architecture not in (
            None,
            link.caller.architecture,
        ):
            return link  # That is `link-layout-mismatch`'s to report.
        found = [
            self._compared(called, target, defined, self._target(link.callee))
            for called in link.call.prototypes
            for defined in link.definition.prototypes
        ]
        best = min(found, key=lambda comparison: bool(comparison.fault), default=link.comparison)
        return link._replace(comparison=best)

    def _target(self, module: Module) -> tuple[str, str]:
        """Return a module's triple and ABI, or its partners' if it names none."""
        triple, abi = self._default_target
        is_same = module.triple in ("", triple)
        return module.triple or triple, module.abi or (abi if is_same else "")

    def _compare(
        self, called: Prototype, ours: tuple[str, str], defined: Prototype, theirs: tuple[str, str]
    ) -> Comparison:
        """Compare two prototypes, each for its triple and ABI, and note what had to be assumed."""
        if not ours[0]:
            self.account.remark("assumed x86-64 or AArch64, since no module names a target")
        found = [
            compare(called, caller, defined, callee) if caller and callee else None
            for caller, callee in zip(
                _conventions(ours, called), _conventions(theirs, defined), strict=True
            )
        ]
        if all(found):
            return min(filter(None, found), key=lambda comparison: bool(comparison.fault))
        if ours[0] and not default_convention(*ours):
            self.account.remark(
                f"compared only scalars in calls, since {clip(ours[0])} is not modelled"
            )
        elif _without_names(called) != _without_names(defined):
            self.account.remark(
                "compared only scalars in calls of a convention or a type that is not modelled"
            )
        return compare_anywhere(called, defined)

    @cached_property
    def globals(self) -> list[GlobalLink]:
        """Each declaration of a global that another module defines. A `common` one is both."""
        largest: dict[str, tuple[Module, Global]] = {}
        for module, symbol, common in self._commons():
            if symbol not in largest or _size(common) > _size(largest[symbol][1]):
                largest[symbol] = module, common

        declarations: list[tuple[Module, str, Global, Sequence[Use]]] = [
            (module, symbol, declared, uses)
            for module in self.modules
            for symbol, (declared, uses) in module.declared_globals.items()
        ]
        declarations += [(*common, ()) for common in self._commons()]
        found = []
        for user, symbol, declared, uses in declarations:
            if (owner := self.definers.get(symbol)) is None:
                continue
            if symbol in owner.functions:
                self.account.skip(OTHER_KIND, user.site.path, declared.object.site.span.start)
            defined = owner.globals.get(symbol)
            if defined and defined.is_common:
                owner, defined = largest[symbol]
            if defined and owner is not user:
                found.append(GlobalLink(symbol, user, declared, uses, owner, defined))
        self.account.compare("global", len(found))
        return found

    def _commons(self) -> Iterator[tuple[Module, str, Global]]:
        for module in self.modules:
            for symbol, defined in module.globals.items():
                if defined and defined.is_common:
                    yield module, symbol, defined


def _conventions(target: tuple[str, str], prototype: Prototype) -> Iterable[Convention | None]:
    defaults = [default_convention(*target)] if target[0] else HOSTS
    return [default and named_convention(default, prototype.convention) for default in defaults]


def _without_names(prototype: Prototype) -> object:
    """Return all of a prototype that decides its places, whatever the convention is."""
    values = (*prototype.arguments, prototype.result)
    kept = [
        value and (value.scalars, value.pointee, value.extent, value.extension) for value in values
    ]
    return kept, prototype.named, prototype.convention


def _size(side: Global) -> int:
    return side.object.storage.size or 0
