from itertools import count

from engine.definitions.options import NoOptions
from engine.runtime.description import Description, Given
from engine.runtime.sniffing import rows_as_text
from engine.runtime.transform import BatchTransform
from engine.values import settings
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.number_mask import number_mask
from engine.values.sizes import BATCH_ROWS
from engine.values.types import HopType, Row

_LAYOUT = Layout(
    [
        Field("sourcePipelineName", length=255),
        Field("sourceTransformLogChannelId", length=36),
        Field("sourceTransformName", length=255),
        Field("sourceTransformCopy", HopType.INTEGER, 7, 0),
        Field("rowNr", HopType.INTEGER, 15, 0),
        Field("fieldName", length=255),
        Field("fieldType", length=255),
        Field("fieldFormat", length=255),
        Field("fieldLength", HopType.INTEGER, 7),
        Field("fieldPrecision", HopType.INTEGER, 7),
        Field("value", length=1_000_000),
    ]
)


class DataProbe(BatchTransform[NoOptions]):
    """Gives a row for each value of the rows that a pipeline probe sends it."""

    title = "Pipeline data probe"
    category = "Input"

    @classmethod
    def describe(cls, options: NoOptions, given: Given) -> Description:
        return Description(_LAYOUT.replaced("value", _LAYOUT["value"].made_from(*given.input)))

    def process(self, batch: Batch) -> None:
        probed = self.context.probed
        source: Row = (None, None, None, 0)
        if probed:
            source = (probed.pipeline.name, probed.pipeline.id, probed.step.name, probed.number)
        fields = [_described(field) for field in batch.layout]
        numbers = count(self.counters.read - len(batch) + 1)
        step = max(BATCH_ROWS // max(len(fields), 1), 1)
        for start in range(0, max(len(batch), 1), step):
            rows = zip(rows_as_text(batch.slice(start, step)), numbers, strict=False)
            values = [
                (*source, number, *field, text) for row, number in rows for field, text in zip(fields, row, strict=True)
            ]
            self.emit(Batch.from_rows(_LAYOUT, values))


def _described(field: Field) -> Row:
    defaults = {HopType.DATE: settings.current().date_mask, HopType.TIMESTAMP: settings.current().timestamp_mask}
    mask = number_mask(field).pattern if field.type.is_numeric else field.mask or defaults.get(field.type)
    return field.name, field.type.value, mask, field.length, field.reported_precision
