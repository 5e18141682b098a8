"""The metadata type `schema-definition`: a list of fields that several transforms share."""

import builtins
import dataclasses
from typing import TypeVar

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import MASK, options, tag
from engine.runtime.description import Surroundings
from engine.values.field import Trim
from engine.values.types import HopType

SCHEMA = "schema-definition"

FieldT = TypeVar("FieldT", bound=FieldOptions)


@options
class SchemaField(FieldOptions):
    type: HopType = tag("hopType", default=HopType.STRING)
    format: str = tag("formatMask", default="", refers_to=MASK)
    currency: str = tag("currencySymbol", default="")
    decimal: str = tag("decimalSymbol", default="")
    group: str = tag("groupingSymbol", default="")
    trim: Trim = tag("trimType", default=Trim.NONE)
    if_null: str = tag("ifNullValue", default="")
    rounding: str = tag("roundingType", default="")
    comment: str = ""

    def as_options(self, cls: builtins.type[FieldT]) -> FieldT:
        """As a transform's own class of field, with the options that the two share."""
        return cls(**{each.name: vars(self)[each.name] for each in dataclasses.fields(cls) if each.name in vars(self)})


@options
class SchemaDefinition:
    name: str = ""
    fields: list[SchemaField] = tag("fieldDefinitions", factory=list)


def schema_fields(owner: Surroundings, name: str) -> list[SchemaField]:
    return owner.metadata.load(SCHEMA, owner.resolve(name), SchemaDefinition).fields
