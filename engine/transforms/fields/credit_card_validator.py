import re
from collections.abc import Container
from typing import NamedTuple

from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Description, Given, Surroundings
from engine.runtime.transform import BatchTransform
from engine.transforms.fields.error_codes import error_code
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.types import HopType, column_of

_DOUBLED = str.maketrans("0123456789", "0246813579")


class Brand(NamedTuple):
    prefix: str
    lengths: Container[int]
    name: str
    complaint: str


class Verdict(NamedTuple):
    is_valid: bool
    brand: str | None = None
    complaint: str | None = None


# The first whose prefix fits decides. The names and complaints are results, so they are spelled as Hop spells them.
_BRANDS = (
    Brand("4903|4905|4911|4936|6333|6759", (16, 18, 19), "Switch", "Not a valid number for SWITCH"),
    Brand("6304|6706|6771|6709", range(16, 20), "Laser", "Not a valid LASER"),
    Brand("4", (13, 16), "Visa", "Not a valid number for Visa."),
    Brand("5[1-5]", (16,), "Mastercard", "Not a valid number for Mastercard."),
    Brand("3[47]", (15,), "American Express", "Not a valid number for American Express."),
    Brand("2014|2149", (15,), "En Route", "Not a valid number for En Route."),
    Brand(
        "3[68]|30[0-5]",
        (14,),
        "Diner's CLub/HopServer Blanche",
        "Not a valid number for Diners CLub/Hop Server Blanche.",
    ),
    Brand("6011", (16,), "Discover", "Not a valid number for Discover"),
    Brand("3", (16,), "JCB1", "Not a valid number for JCB1"),
    Brand("2131|1800", (15,), "JCB2", "Not a valid number for JCB2"),
    Brand("5610", (16,), "BankCard", "Not a valid bank card"),
    Brand("5018|5020|5038|6761|6763", range(12, 20), "Maestro", "Not a valid number for MAESTRO"),
    Brand("6334|6767", (16, 18, 19), "Solo", "Not a valid number for SOLO"),
    Brand("192|122", range(2**31), "Airplus", "Not a valid AIRPLUS"),
    Brand("8699", (15,), "Voyager", "Not a valid VOYAGER"),
)
_PREFIXES = re.compile("|".join(f"({brand.prefix})" for brand in _BRANDS))


@options
class CreditCardValidatorOptions:
    number_field: str = tag("fieldname", default="", label="Credit card field", offers=FIELD)
    only_digits: bool = tag("onlydigits", default=False)
    result_field: str = tag("resultfieldname", default="", label="Result fieldname")
    brand_field: str = tag("cardtype", default="", label="Credit card type field")
    complaint_field: str = tag("notvalidmsg", default="", label="Not valid message")

    def verdict_fields(self, owner: Surroundings) -> list[Field]:
        """One for each part of a verdict. Those without a name are left out of the output."""
        return [
            Field(owner.resolve(self.result_field), HopType.BOOLEAN),
            Field(owner.resolve(self.brand_field)),
            Field(owner.resolve(self.complaint_field)),
        ]


class CreditCardValidator(BatchTransform[CreditCardValidatorOptions]):
    title = "Credit card validator"
    category = "Validation"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: CreditCardValidatorOptions, given: Given) -> Description:
        layout = given.input
        number = layout[options.number_field]
        return Description(
            layout.plus(*(field.made_from(number) for field in options.verdict_fields(given) if field.name))
        )

    def open(self) -> None:
        self._fields = self.options.verdict_fields(self)
        if not self._fields[0].name:
            raise HopError("The result field has no name")

    def process(self, batch: Batch) -> Batch:
        with error_code("CreditCardValidator001"):
            numbers = batch.text(self.options.number_field)
        if self.options.only_digits:
            numbers = numbers.str.replace_all(r"\D+", "")
        verdicts = [_judge(number) for number in numbers.to_list()]
        return batch.append(
            *(
                (field, column_of([verdict[part] for verdict in verdicts], field.type))
                for part, field in enumerate(self._fields)
                if field.name
            )
        )


def _judge(number: str | None) -> Verdict:
    if not number:
        return Verdict(False, complaint="Card number cannot be blank!")
    if re.search(r"[^\d\s.-]", number, re.ASCII):
        return Verdict(False, complaint="Credit card number can only contain numbers")
    is_card_number = number.isdigit() and len(number) >= 4
    brand = _brand(number) if is_card_number else None
    if is_card_number and sum(map(int, number[::-2] + number[-2::-2].translate(_DOUBLED))) % 10 == 0:
        return Verdict(True, brand=brand.name if brand else None)
    return Verdict(False, complaint=brand.complaint if brand else "This card is not valid!")


def _brand(number: str) -> Brand | None:
    found = _PREFIXES.match(number)
    brand = _BRANDS[found.lastindex - 1] if found and found.lastindex else None
    return brand if brand and len(number) in brand.lengths else None
