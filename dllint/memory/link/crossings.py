"""Tells which named structs pass between two modules that define them differently."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dllint.base.graphs import reachable
from dllint.ir.ops import RESULT
from dllint.memory.accesses import Site
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.flows import Pointer, PointerFlows
from dllint.memory.link.pairs import Pairs
from dllint.memory.link.summary import Module

# A way in and out of a module: a function's symbol with the number of an argument or `RESULT`,
# or a global's symbol with None.
_Port = tuple[str, int | None]


class _Uses(NamedTuple):
    """The structs as which a module uses the pointers that it shares."""

    at_ports: dict[_Port, set[str]]
    held: dict[str, set[str]]  # the structs that each struct holds or points to


def shared_structs(
    pairs: Pairs, contested: dict[str, list[list[Module]]]
) -> dict[str, tuple[Module, Module, tuple[Site, str]]]:
    """Return two modules that share each contested struct and differ on it, and where it passes.

    Two modules share a struct if both use one argument, result or global as that struct. They also
    share what both reach from there, through members and pointers.
    """
    involved = {
        module.site for groups in contested.values() for group in groups for module in group
    }

    def differing(user: Module, owner: Module) -> set[str]:
        if user.site not in involved or owner.site not in involved:
            return set()
        ours, theirs = user.fingerprints.named, owner.fingerprints.named
        return {
            name
            for name in ours.keys() & theirs.keys() & contested.keys()
            if ours[name] != theirs[name]
        }

    # For each pair of modules, the ports on its two sides, with the place of the use.
    meetings: dict[tuple[Site, Site], list[tuple[_Port, _Port, Site]]] = {}
    for link in pairs.links:
        symbol, found = (
            link.call.symbol,
            meetings.setdefault((link.caller.site, link.callee.site), []),
        )
        numbers = {**link.comparison.pointers, RESULT: RESULT}
        found += [
            ((symbol, own), (symbol, other), link.call.site) for own, other in numbers.items()
        ]
    for shared in pairs.globals:
        port = shared.symbol, None
        found = meetings.setdefault((shared.user.site, shared.owner.site), [])
        found.append((port, port, shared.declared.object.site))
    modules = {module.site: module for module in pairs.modules}
    doubts = {
        key: names for key in meetings if (names := differing(modules[key[0]], modules[key[1]]))
    }
    opened = sorted({site for key in doubts for site in key})
    uses = {site: _uses_in(pairs.open(modules[site]), modules[site]) for site in opened}
    result: dict[str, tuple[Module, Module, tuple[Site, str]]] = {}
    for (user, owner), names in doubts.items():
        ours, theirs, tried = uses[user], uses[owner], set[str]()
        for own, other, site in meetings[user, owner]:
            direct = ours.at_ports.get(own, set()) & theirs.at_ports.get(other, set()) - tried
            tried |= (both := _closure(direct, ours, theirs))
            for name in sorted(names & both):
                result.setdefault(name, (modules[user], modules[owner], (site, own[0])))
    return result


def _closure(names: Iterable[str], ours: _Uses, theirs: _Uses) -> set[str]:
    """Return some structs, with all that both modules reach from them."""
    return {
        *reachable(names, lambda name: ours.held.get(name, set()) & theirs.held.get(name, set()))
    }


def _uses_in(code: ModuleCode, module: Module) -> _Uses:
    flows = PointerFlows(code)
    at_ports: dict[_Port, set[str]] = {}
    for port, pointer in _ports(code, module, flows):
        at_ports.setdefault(port, set()).update(flows.struct_names([pointer]))
    names = reachable((name for found in at_ports.values() for name in found), flows.held_by)
    return _Uses(at_ports, {name: flows.held_by(name) for name in names})


def _ports(
    code: ModuleCode, module: Module, flows: PointerFlows
) -> Iterator[tuple[_Port, Pointer]]:
    """Yield each pointer that a module passes to others, or gets from them."""
    for symbol, _, ops in code.external_calls:
        for op in ops:
            holder = code.body.function_of(op)
            for number, operand in (*enumerate(op.operands), (RESULT, op.result)):
                yield (symbol, number), flows.value(operand, holder)
    for symbol, definition in module.functions.items():
        if function := code.body.function(definition.name):
            yield (symbol, RESULT), flows.returned(function)
            for number, name in enumerate(function.parameters):
                yield (symbol, number), flows.value(name, function)
    for op in code.body.globals():
        yield (code.linked_name(op.symbol), None), op.symbol
