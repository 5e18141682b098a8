from collections.abc import Sequence

import polars as pl

from engine.kernels.folds import Fold
from engine.kernels.spool import detached
from engine.values.batch import Batch
from engine.values.repeats import coded

_LEAST_BYTES = 16 * 2**20


class GroupTable:
    """The state of some folds for each group, in the order in which the groups first came."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        self._folds = folds
        # The groups' states, followed by rows that are yet to be folded into them.
        self._frames: list[pl.DataFrame] = []
        self._state_bytes = self._waiting_bytes = 0.0

    def add(self, keys: pl.DataFrame, batch: Batch) -> None:
        states = [fold.states(batch) for fold in self._folds]
        self._key_names = keys.columns
        self._names = [[f"{number}.{part}" for part in range(len(state))] for number, state in enumerate(states)]
        self._frames.append(self._framed(keys, states))
        self._waiting_bytes += self._frames[-1].estimated_size()
        # Folding costs as much as the states are large, so it waits for as many new rows.
        if self._waiting_bytes > 2 * self._state_bytes + _LEAST_BYTES:
            self._frames = [detached(self._fold())]

    def pop(self, keep_last: bool = False) -> list[pl.Series]:
        """Takes the groups out, and gives each fold's results for them."""
        states = self._fold()
        self._frames = [detached(states.tail(1))] if keep_last else []
        self._state_bytes = 0
        done = states.head(-1) if keep_last else states
        return [
            fold.result([done[name] for name in names]) for fold, names in zip(self._folds, self._names, strict=True)
        ]

    def _fold(self) -> pl.DataFrame:
        steps = list(zip(self._folds, self._names, strict=True))
        expressions = [
            expression.alias(name)
            for fold, names in steps
            for name, expression in zip(names, fold.fold([pl.col(name) for name in names]), strict=True)
        ]
        rows = pl.concat(self._frames)
        # Polars groups by several numbers in half the time that it takes for several texts.
        texts = rows.select(self._key_names).select(pl.col(pl.String)) if len(self._key_names) > 1 else ()
        folded = rows.with_columns(map(coded, texts)).group_by(self._key_names, maintain_order=True).agg(expressions)
        folded = folded.with_columns(pl.col(pl.Categorical).cast(pl.String))
        states = [fold.settle([folded[name] for name in names]) for fold, names in steps]
        self._frames = [self._framed(folded.select(self._key_names), states)]
        self._state_bytes, self._waiting_bytes = self._frames[0].estimated_size(), 0
        return self._frames[0]

    def _framed(self, keys: pl.DataFrame, states: Sequence[Sequence[pl.Series]]) -> pl.DataFrame:
        pairs = zip(self._names, states, strict=True)
        return keys.hstack(
            [column.alias(name) for names, state in pairs for name, column in zip(names, state, strict=True)]
        )
