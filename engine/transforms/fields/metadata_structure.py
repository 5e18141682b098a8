from collections.abc import Iterator

from engine.definitions.options import options, tag
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.number_mask import default_mask
from engine.values.types import HopType, Value, column_of


@options
class MetadataStructureOptions:
    with_position: bool = tag("includePositionField", default=True, label="Include position field")
    position_field: str = tag("positionFieldname", default="")
    with_name: bool = tag("includeFieldnameField", default=True, label="Include field name field")
    name_field: str = tag("fieldFieldname", default="")
    with_comments: bool = tag("includeCommentsField", default=True, label="Include comment field")
    comments_field: str = tag("commentsFieldname", default="")
    with_type: bool = tag("includeTypeField", default=True, label="Include type field")
    type_field: str = tag("typeFieldname", default="")
    with_length: bool = tag("includeLengthField", default=True, label="Include length field")
    length_field: str = tag("lengthFieldname", default="")
    with_precision: bool = tag("includePrecisionField", default=True, label="Include precision field")
    precision_field: str = tag("precisionFieldname", default="")
    with_mask: bool = tag("includeMaskField", default=True, label="Include format mask field")
    mask_field: str = tag("maskFieldname", default="")
    with_origin: bool = tag("includeOriginField", default=True, label="Include origin field")
    origin_field: str = tag("originFieldname", default="")
    with_row_count: bool = tag("outputRowcount", default=True, label="Output row count")
    row_count_field: str = tag("rowcountField", default="", label="Field for row count")

    def chosen(self) -> dict[str, Field]:
        """The output's fields, by the names that they have unless another is given."""
        text, whole = HopType.STRING, HopType.INTEGER
        offered = {
            "Position": (self.with_position, self.position_field, whole),
            "Fieldname": (self.with_name, self.name_field, text),
            "Comments": (self.with_comments, self.comments_field, text),
            "Type": (self.with_type, self.type_field, text),
            "Length": (self.with_length, self.length_field, whole),
            "Precision": (self.with_precision, self.precision_field, whole),
            "FormatMask": (self.with_mask, self.mask_field, text),
            "Origin": (self.with_origin, self.origin_field, text),
            "Rowcount": (self.with_row_count, self.row_count_field, whole),
        }
        return {usual: Field(name or usual, kind) for usual, (is_on, name, kind) in offered.items() if is_on}


class MetadataStructure(Transform[MetadataStructureOptions]):
    title = "Metadata structure of stream"
    category = "Utility"

    @classmethod
    def describe(cls, options: MetadataStructureOptions, given: Given) -> Description:
        return Description(Layout(options.chosen().values()))

    def run(self) -> None:
        rows = sum(map(len, self.input))
        fields = list(self.input.layout) if rows else []
        masks = [default_mask(field.type) if field.mask is None else field.mask for field in fields]
        facts: dict[str, list[Value]] = {
            "Position": list(range(1, len(fields) + 1)),
            "Fieldname": [field.name for field in fields],
            "Comments": [field.comments or None for field in fields],
            "Type": [field.type.value for field in fields],
            "Length": [field.length for field in fields],
            "Precision": [field.reported_precision for field in fields],
            "FormatMask": [mask or None for mask in masks],
            "Origin": [self._origin(field) for field in fields],
            "Rowcount": [rows] * len(fields),
        }
        chosen = self.options.chosen().items()
        self.emit(Batch.of(((field, column_of(facts[fact], field.type)) for fact, field in chosen), len(fields)))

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
