"""Resolves symbols as a linker does: which members of archives count, and who defines what."""

from collections.abc import Mapping, Sequence

from dllint.base.graphs import reachable
from dllint.memory.link.summary import Module


def needed_files(files: Mapping[str, Sequence[Module]], optional: set[str]) -> set[str]:
    """Return the files that are linked. One of the `optional` counts only if another needs it.

    As with lld, the order of the archives does not matter, but the first to define a symbol wins.
    """
    roots = [path for path in files if path not in optional]
    if not any(files[path] for path in roots):
        return {*files}
    providers: dict[str, str] = {}
    for path in sorted(files, key=optional.__contains__):
        for module in files[path]:
            for symbol in (*module.symbols.strong, *module.symbols.weak):
                providers.setdefault(symbol, path)

    def needs(path: str) -> set[str]:
        symbols = (symbol for module in files[path] for symbol in module.symbols.needed)
        return {providers[symbol] for symbol in symbols if symbol in providers}

    return {*reachable(roots, needs)}


def clashes(modules: Sequence[Module]) -> list[tuple[str, Module, Module]]:
    """Return a symbol that two modules both define strongly, for each module that repeats one."""
    owners: dict[str, Module] = {}
    found = []
    for module in modules:
        if repeated := module.symbols.strong & owners.keys():
            symbol = "main" if "main" in repeated else min(repeated)
            found.append((symbol, owners[symbol], module))
        owners |= dict.fromkeys(module.symbols.strong - repeated, module)
    return found


def definers(modules: Sequence[Module]) -> dict[str, Module]:
    """Return the module whose definition of each symbol is used: a strong one, else the first."""
    weak = {symbol: module for module in modules[::-1] for symbol in module.symbols.weak}
    return weak | {symbol: module for module in modules for symbol in module.symbols.strong}
