"""Counts the files that an action handled and failed on, and judges them by its success condition."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any, TypeVar

from engine.errors import HopError, describe
from engine.runtime.action import Action
from engine.runtime.result import Result

T = TypeVar("T")


class Condition(Enum):
    NO_ERRORS = "success_if_no_errors"
    FEW_ERRORS = "success_if_errors_less"
    FEW_BAD_FILES = "success_if_error_files_less"
    ENOUGH_DONE = "success_when_at_least"


class Tally:
    def __init__(self, action: Action[Any], condition: Condition = Condition.NO_ERRORS, limit: str = "") -> None:
        self._action, self._condition = action, condition
        self._limit = 0 if condition is Condition.NO_ERRORS else action.number(limit, "The limit", blank=10)
        self.errors = self.done = 0
        self._gave_up = False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure inside is logged and counted."""
        self._action.raise_if_stopped()
        try:
            yield
        except (HopError, OSError) as error:
            self._action.log.error(describe(error))
            self.errors += 1

    def while_hopeful(self, items: Iterable[T]) -> Iterator[T]:
        """The items, until the errors rule out success."""
        for item in items:
            if self._condition is not Condition.ENOUGH_DONE and self.errors >= max(self._limit, 1):
                self._gave_up = True
                return
            yield item

    def verdict(self, result: Result) -> bool:
        result.errors = self.errors
        if self._condition is Condition.ENOUGH_DONE:
            return self.done >= self._limit
        allowed = self._limit - (self._condition is Condition.FEW_BAD_FILES)
        return self.errors <= allowed and not self._gave_up
