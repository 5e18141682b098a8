"""Evaluates the outward parts of an XPath once for all the rows that share them."""

from collections.abc import Callable
from typing import Any

from engine.errors import HopError
from engine.formats.xml.parsing import Element
from engine.formats.xml.writing import written_name
from engine.formats.xml.xpaths import as_written, compiled

# From an element, and the variables by keyword, to a value.
Finder = Callable[..., Any]

_VALUES_KEPT = 4096


class Remembered:
    """A finder whose value depends only on its variables and on the nodes at the anchors."""

    def __init__(self, find: Finder, anchors: list[str], *, has_namespaces: bool, streamed_path: str = "") -> None:
        """With `streamed_path`, the document is still growing, so a value is checked once it is no longer needed."""
        self._find, self._streamed_path = find, streamed_path
        self._anchors = [compiled(anchor, has_namespaces=has_namespaces) for anchor in anchors]
        self._nodes: list[Any] = []
        self._values: dict[tuple[tuple[str, str], ...], Any] = {}

    def __call__(self, element: Element, **variables: str) -> Any:
        # lxml gives no node for the document itself.
        nodes = [anchor(element, **variables) or list(element.iterancestors()) or element for anchor in self._anchors]
        if nodes != self._nodes or len(self._values) > _VALUES_KEPT:
            self.forget()
        self._nodes, self._latest, key = nodes, element, tuple(variables.items())
        if key not in self._values:
            self._values[key] = self._find(element, **variables)
        return self._values[key]

    def forget(self) -> None:
        values, self._values = self._values, {}
        if not (self._streamed_path and values and _is_in_document(self._latest)):
            return
        for variables, value in values.items():
            if str(self._find(self._latest, **dict(variables))) != str(value):
                raise HopError(
                    f"The XPath {self._streamed_path} needs what comes later in the file than its row. "
                    "Remove the prune path, so that the file is read whole"
                )


class NearestSibling:
    """Applies a finder to the nearest sibling of a name. The search is not repeated for the next element."""

    def __init__(self, find: Finder, name: str, *, looks_back: bool, missing: str | None) -> None:
        self._find, self._name, self._looks_back, self._missing = find, as_written(name), looks_back, missing
        self._latest: Element | None = None
        self._sibling: Element | None = None

    def __call__(self, element: Element, **variables: str) -> Any:
        before = element.getprevious()
        is_next = before is not None and before is self._latest
        if not is_next or self._is_named(self._latest if self._looks_back else element):
            alike = element.itersiblings("{*}" + self._name.rpartition(":")[2], preceding=self._looks_back)
            self._sibling = next(filter(self._is_named, alike), None)
        self._latest = element
        return self._missing if self._sibling is None else self._find(self._sibling, **variables)

    def _is_named(self, element: Element | None) -> bool:
        return element is not None and written_name(element) == self._name


def _is_in_document(element: Element) -> bool:
    return element.getroottree().getroot() in (element, *element.iterancestors())
