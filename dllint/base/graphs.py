"""Walks of graphs that need no recursion, since a chain of calls can be very long."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def post_order(
    start: Node, successors: Callable[[Node], Iterable[Node]], done: Container[Node]
) -> Iterator[Node]:
    """Yield the nodes that `start` leads to and that are not `done`, each after its successors.

    In a cycle, the node that was entered first comes last.
    """
    seen, path = {start}, [] if start in done else [(start, iter(successors(start)))]
    while path:
        node, pending = path[-1]
        for following in pending:
            if following not in seen and following not in done:
                seen.add(following)
                path.append((following, iter(successors(following))))
                break
        else:
            path.pop()
            yield node


def reachable(
    starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]], most: int | None = None
) -> list[Node]:
    """Return some nodes and all that they lead to, the nearest first, or only the first `most`."""
    found = [*dict.fromkeys(starts)]
    seen = {*found}
    for node in found:  # The list grows.
        for following in successors(node):
            if most is not None and len(found) >= most:
                return found
            if following not in seen:
                seen.add(following)
                found.append(following)
    return found
