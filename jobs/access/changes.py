"""Compares what a user can edit at two moments: to say what changed, and to tell a form that has gone stale."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from django.utils.crypto import salted_hmac

from engine.masking import masked_value, names_a_secret
from jobs.errors import WrongState

_SHOWN_CHARACTERS = 200


class Values:
    """A copy of some named values. One that is a mapping, such as `variables`, is compared entry by entry."""

    def __init__(self, values: Mapping[str, Any], secret: Container[str] = ()) -> None:
        self._values, self._secret = deepcopy(dict(values)), secret

    @classmethod
    def of(cls, row: object, names: Iterable[str], secret: Container[str] = ()) -> "Values":
        return cls({name: getattr(row, name) for name in names}, secret)

    @property
    def version(self) -> str:
        """For a form to send back. It gives no secret away."""
        return ".".join(map(self._digest, self._values))

    def refuse_if_stale(self, version: str) -> None:
        """An empty version is that of a request which saw no form."""
        if version and version != self.version:
            changed = [self._as_it_is(name) for name in self._values if self._digest(name) not in version.split(".")]
            raise WrongState(
                f"Nothing was saved, as this has been changed since you opened it: {'; '.join(changed)}. "
                "Reload the page, and make your change again"
            )

    def changes_since(self, before: "Values") -> str:
        """Empty if there are none."""
        return "; ".join(
            change
            for name, value in self._values.items()
            for change in _changes(name, before._values.get(name), value, is_secret=name in self._secret)
        )

    def _digest(self, name: str) -> str:
        text = json.dumps([name, self._values[name]], sort_keys=True, default=str)
        return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:12]

    def _as_it_is(self, name: str) -> str:
        value, label = self._values[name], name.replace("_", " ")
        return label if name in self._secret or isinstance(value, Mapping) else f"{label} is now {_shown(value)}"


def _changes(name: str, old: Any, new: Any, *, is_secret: bool) -> Iterator[str]:
    if isinstance(new, Mapping):
        old = old or {}
        for key in {**old, **new}:
            yield from _changes(f"{name}.{key}", old.get(key), new.get(key), is_secret=is_secret or names_a_secret(key))
    elif old != new and is_secret:
        yield f"{name}: {'changed' if old and new else 'set' if new else 'removed'}"
    elif old != new:
        yield f"{name}: {_shown(old)} → {_shown(new)}"


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "none" if value is None else masked_value(str(value)) or "empty"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
