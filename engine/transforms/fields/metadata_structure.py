from collections.abc import Iterator

from engine.definitions.options import options, tag
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.number_mask import default_mask
from engine.values.types import HopType, Value, column_of


@options
class MetadataStructureOptions:
    with_position: bool = tag("includePositionField", default=True)
    position_field: str = tag("positionFieldname", default="")
    with_name: bool = tag("includeFieldnameField", default=True)
    name_field: str = tag("fieldFieldname", default="")
    with_comments: bool = tag("includeCommentsField", default=True)
    comments_field: str = tag("commentsFieldname", default="")
    with_type: bool = tag("includeTypeField", default=True)
    type_field: str = tag("typeFieldname", default="")
    with_length: bool = tag("includeLengthField", default=True)
    length_field: str = tag("lengthFieldname", default="")
    with_precision: bool = tag("includePrecisionField", default=True)
    precision_field: str = tag("precisionFieldname", default="")
    with_mask: bool = tag("includeMaskField", default=True)
    mask_field: str = tag("maskFieldname", default="")
    with_origin: bool = tag("includeOriginField", default=True)
    origin_field: str = tag("originFieldname", default="")
    with_row_count: bool = tag("outputRowcount", default=True)
    row_count_field: str = tag("rowcountField", default="")


class MetadataStructure(Transform[MetadataStructureOptions]):
    title = "Metadata structure of stream"

    def run(self) -> None:
        rows = sum(map(len, self.input))
        fields = list(self.input.layout) if rows else []
        masks = [default_mask(field.type) if field.mask is None else field.mask for field in fields]
        chosen, text, whole = self.options, HopType.STRING, HopType.INTEGER
        columns: list[tuple[bool, str, HopType, list[Value]]] = [
            (chosen.with_position, chosen.position_field or "Position", whole, list(range(1, len(fields) + 1))),
            (chosen.with_name, chosen.name_field or "Fieldname", text, [field.name for field in fields]),
            (chosen.with_comments, chosen.comments_field or "Comments", text, [f.comments or None for f in fields]),
            (chosen.with_type, chosen.type_field or "Type", text, [field.type.value for field in fields]),
            (chosen.with_length, chosen.length_field or "Length", whole, [field.length for field in fields]),
            (
                chosen.with_precision,
                chosen.precision_field or "Precision",
                whole,
                [f.reported_precision for f in fields],
            ),
            (chosen.with_mask, chosen.mask_field or "FormatMask", text, [mask or None for mask in masks]),
            (chosen.with_origin, chosen.origin_field or "Origin", text, [self._origin(field) for field in fields]),
            (chosen.with_row_count, chosen.row_count_field or "Rowcount", whole, [rows] * len(fields)),
        ]
        wanted = ((Field(name, kind), column_of(values, kind)) for on, name, kind, values in columns if on)
        self.emit(Batch.of(wanted, len(fields)))

    def _origin(self, field: Field) -> str | None:
        """The transform furthest upstream that wrote this field as it is now."""
        if field.origin is not None:
            return field.origin or None
        writer = self.copy
        while senders := list(self._senders_of(field, writer)):
            # Where streams with like fields meet, the very object tells which one it came from.
            writer = next((copy for copy, sent in senders if sent is field), senders[0][0])
        return writer.step.name

    def _senders_of(self, field: Field, reader: TransformCopy) -> Iterator[tuple[TransformCopy, Field]]:
        for copy in self.pipeline.copies:
            layout = copy.output_layout
            if copy.step.name.lower() in reader.incoming and layout and field.name in layout:
                sent = layout[field.name]
                if (sent.type, sent.length, sent.precision) == (field.type, field.length, field.precision):
                    yield copy, sent
