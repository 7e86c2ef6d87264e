"""Follows each scope from one dump of a pass pipeline to the next.

A dump shows only the op that its pass ran on, and most modules have no name. So a scope is known
by its op, its symbol if any, and the symbols in its body.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.inputs.dumps import Dump
from dllint.ir.body import without
from dllint.layout.scopes import Scope
from dllint.syntax.symbols import names_in

_MOST_COMPARED = 50  # scopes of one name whose symbols have changed


class _Sighting(NamedTuple):
    scope: Scope
    symbols: frozenset[object]

    @staticmethod
    def of(scope: Scope) -> "_Sighting":
        ranges = without(scope.regions, [child.span for child in scope.children])
        names = names_in(scope.unit.data, ranges)
        return _Sighting(scope, frozenset([*names, *map(_name, scope.children)]))


class _Track:
    def __init__(self, first: _Sighting) -> None:
        self.last = first
        self.first_title = _dump(first.scope).title
        self.is_nested = False
        self.children: set[_Track] = set()
        self.harmless: set[bytes] = set()  # the titles of the passes that left its layout alone

    def add(self, sighting: _Sighting) -> None:
        dump, statements = _dump(sighting.scope), sighting.scope.statements
        if dump.is_after_pass and any(statements) and statements == self.last.scope.statements:
            self.harmless.add(dump.title)
        self.last = sighting


class History:
    """Tells which scope of an earlier dump each scope is. It must see a file's dumps in order."""

    def __init__(self) -> None:
        self._tracks: dict[object, dict[_Track, None]] = {}

    def follow(self, scopes: list[Scope]) -> dict[Scope, Scope]:
        """Return the previous version of each of a dump's scopes that has one."""
        by_name: dict[object, list[_Sighting]] = {}
        for scope in scopes:
            by_name.setdefault(_name(scope), []).append(_Sighting.of(scope))
        tracks, previous = {}, {}
        for name, sightings in by_name.items():
            known = self._tracks.setdefault(name, {})
            matches = dict(_match(sightings, list(known)))
            for sighting in sightings:
                track = matches.get(sighting)
                if track and not _starts_again(track, sighting.scope):
                    previous[sighting.scope] = track.last.scope
                    track.add(sighting)
                else:
                    self._forget(track)
                    track = _Track(sighting)
                tracks[sighting.scope] = track
            known |= dict.fromkeys(tracks[sighting.scope] for sighting in sightings)
        self._link(tracks)
        _blame(scopes, previous)
        return previous

    def _link(self, tracks: dict[Scope, _Track]) -> None:
        """Note each scope's children, and forget those that are gone."""
        seen = set(tracks.values())
        for scope, track in tracks.items():
            scope.is_out_of_context = track.is_nested and not scope.parent
            track.is_nested |= bool(scope.parent)
            for gone in track.children - seen:
                self._forget(gone)
            track.children = {tracks[child] for child in scope.children}

    def _forget(self, track: _Track | None) -> None:
        if track:
            self._tracks[_name(track.last.scope)].pop(track, None)


def _match(sightings: list[_Sighting], tracks: list[_Track]) -> Iterator[tuple[_Sighting, _Track]]:
    """Pair the scopes of one name with earlier ones: those with the same symbols, then the rest."""
    unchanged: dict[object, list[_Track]] = {}
    for track in reversed(tracks):
        unchanged.setdefault((track.last.symbols, track.last.scope.statements), []).append(track)
    left, taken = [], set[_Track]()
    for sighting in sightings:
        if same := unchanged.get((sighting.symbols, sighting.scope.statements)):
            taken.add(same[-1])
            yield sighting, same.pop()
        else:
            left.append(sighting)
    free = [track for track in tracks if track not in taken][-_MOST_COMPARED:]
    pairs = [(sighting, track) for sighting in left[:_MOST_COMPARED] for track in free]
    matched: set[object] = set()
    for pair in sorted(pairs, key=lambda pair: _likeness(pair[0], pair[1].last), reverse=True):
        if _may_be_one(pair[0], pair[1].last) and matched.isdisjoint(pair):
            matched.update(pair)
            yield pair


def _may_be_one(new: _Sighting, old: _Sighting) -> bool:
    """Return whether two sightings are alike enough to be of one scope."""
    fewest = min(len(new.symbols), len(old.symbols))
    if new.scope.symbol or (fewest and 2 * len(new.symbols & old.symbols) >= fewest):
        return True
    # A pass may rename every symbol, but then nothing else tells the two apart.
    return new.symbols == old.symbols or (
        any(new.scope.statements) and new.scope.statements == old.scope.statements
    )


def _likeness(new: _Sighting, old: _Sighting) -> tuple[float, bool]:
    shared = len(new.symbols & old.symbols) / (len(new.symbols | old.symbols) or 1)
    return shared, new.scope.statements == old.scope.statements


def _starts_again(track: _Track, scope: Scope) -> bool:
    """Return whether a dump starts another input, so that a new layout is no pass's doing."""
    dump = _dump(scope)
    is_first_pass = dump.may_start_again and dump.title == track.first_title
    is_cleared = dump.title in track.harmless and not any(scope.statements)
    return (is_first_pass or is_cleared) and track.last.scope.statements != scope.statements


def _blame(scopes: list[Scope], previous: dict[Scope, Scope]) -> None:
    """Set the pass that changed each scope, in a dump that was printed before a pass.

    The header above may be of another op, so the scope's own last header names the pass.
    """
    for scope in scopes:
        earlier = previous.get(scope)
        if earlier is None and scope.parent:
            earlier = previous.get(scope.parent)
        elif earlier and earlier.statements == scope.statements:
            continue
        if earlier and not _dump(scope).is_after_pass:
            scope.last_pass = _dump(earlier).next_pass


def _name(scope: Scope) -> object:
    return scope.op.name, scope.symbol, _dump(scope).stream


def _dump(scope: Scope) -> Dump:
    assert scope.unit.source.chunk.dump  # no other unit is followed
    return scope.unit.source.chunk.dump
