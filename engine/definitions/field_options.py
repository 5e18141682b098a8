"""The tags with which many transforms describe a field."""

from typing import ClassVar

from engine.definitions.options import MASK, options, tag
from engine.values.field import Field, Trim
from engine.values.types import HopType


@options
class FieldOptions:
    """Subclass it to add a transform's own tags, or to respell one."""

    name: str = ""
    type: HopType = tag(default=HopType.NONE, new=HopType.STRING)
    format: str = tag(default="", refers_to=MASK)
    length: int = -1
    precision: int = -1
    currency: str = ""
    decimal: str = ""
    group: str = ""
    trim: Trim = tag("trim_type", default=Trim.NONE)

    shown_first: ClassVar[tuple[str, ...]] = ("name", "type", "format")

    def to_field(self) -> Field:
        return Field(
            self.name,
            self.type,
            self.length,
            self.precision,
            mask=self.format,
            decimal=self.decimal,
            group=self.group,
            currency=self.currency,
            trim=self.trim,
        )
