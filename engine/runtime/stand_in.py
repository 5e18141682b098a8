"""What a preview runs in place of a transform that has a side effect."""

from contextlib import suppress
from typing import Any

from engine.errors import HopError
from engine.runtime.description import Given
from engine.runtime.plugin_ids import STEP_TYPES
from engine.runtime.previews import Preview
from engine.runtime.transform import BatchTransform, Transform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import OpenLayout


def for_preview(transform: Transform[Any], preview: Preview) -> Transform[Any]:
    """Itself if it changes nothing. It has not been opened."""
    effect = transform.side_effect
    if effect is None and STEP_TYPES["transform"].is_added(transform.copy.step.type):
        effect = _described_effect(transform)
    if effect and transform.has_side_effect(transform.options):
        return _StandIn(transform, transform.copy, effect, preview)
    return transform


def _described_effect(transform: Transform[Any]) -> str:
    given = Given(
        transform.name, transform.context, transform.variables, {each: OpenLayout() for each in transform.copy.incoming}
    )
    if transform.describe.__func__ is not Transform.describe.__func__:  # type: ignore[attr-defined]
        with suppress(HopError):
            return (
                "writes to a file, a table or a server" if transform.describe(transform.options, given).writes else ""
            )
    return "is a plug-in's that does not say what it writes"


class _StandIn(BatchTransform[Any]):
    """Passes the rows on, if the real one would add nothing to them."""

    def __init__(self, real: Transform[Any], copy: TransformCopy, effect: str, preview: Preview) -> None:
        super().__init__(real.options, copy)
        self._real, self._effect, self._preview = real, effect, preview

    def open(self) -> None:
        if not self.copy.incoming:
            self._preview.refuse(self.pipeline, self.name, self._effect)
        self._preview.left_out[self.name] = self._effect
        self.log.basic(f"The preview leaves it out, as it {self._effect}")

    def process(self, batch: Batch) -> Batch:
        told = self._real.description(batch.layout)
        if told.targets or isinstance(told.output, OpenLayout) or told.output.names != batch.layout.names:
            self._preview.refuse(self.pipeline, self.name, f"{self._effect}, and its rows depend on that")
        if told.output == batch.layout:
            return batch
        # Some writers give the fields their own formats.
        columns = ((field.but(read_as=None), batch.column_as(n, field.type)) for n, field in enumerate(told.output))
        return Batch.of(columns, len(batch))
