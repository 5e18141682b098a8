"""The metadata type `schema-definition`: a list of fields that several transforms share."""

from typing import Any

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import MASK, options, tag
from engine.runtime.participant import Participant
from engine.values.field import Trim
from engine.values.types import HopType

SCHEMA = "schema-definition"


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


@options
class SchemaDefinition:
    name: str = ""
    fields: list[SchemaField] = tag("fieldDefinitions", factory=list)


def schema_fields(owner: Participant[Any], name: str) -> list[SchemaField]:
    return owner.metadata.load(SCHEMA, owner.resolve(name), SchemaDefinition).fields
