from collections.abc import Iterator
from functools import lru_cache

from engine.definitions.options import FIELD, PATH, options, tag
from engine.errors import HopError, RowError, describe
from engine.formats.xml.parsing import parse_text
from engine.formats.xml.stylesheet import OutputProperty, Parameter, Stylesheet
from engine.runtime.description import Description, Given
from engine.runtime.transform import RowTransform
from engine.values.convert import convert_value
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value

_STYLESHEETS_KEPT = 64


@options
class XsltOptions:
    xml_field: str = tag("fieldname", default="", label="XML field name", offers=FIELD)
    result_field: str = tag("resultfieldname", default="result")
    stylesheet: str = tag("xslfilename", default="", refers_to=PATH, label="XSL filename")
    stylesheet_in_field: bool = tag("xslfilefielduse", default=False, label="XSL source defined in a field")
    stylesheet_field: str = tag(
        "xslfilefield", default="", label="XSL filename field", offers=FIELD, when="stylesheet_in_field"
    )
    field_names_file: bool = tag("xslfieldisafile", default=False, label="XSL field is a filename")
    parameters: list[Parameter] = tag("parameters/parameter", factory=list)
    properties: list[OutputProperty] = tag("outputproperties/outputproperty", factory=list, label="Output properties")


class Xslt(RowTransform[XsltOptions]):
    title = "XSL Transformation"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: XsltOptions, given: Given) -> Description:
        layout = given.input
        names = [options.xml_field, *(given.resolve(each.field) for each in options.parameters)]
        names += [options.stylesheet_field] if options.stylesheet_in_field else []
        result = Field(given.resolve(options.result_field)).made_from(*(layout[name] for name in names))
        has_file = not options.stylesheet_in_field and given.text(options.stylesheet)
        return Description(layout.plus(result), reads=[given.file(options.stylesheet)] if has_file else [])

    def prepare(self, layout: Layout) -> None:
        super().prepare(layout)
        options = self.options
        self._input_layout = layout
        self._stylesheets = lru_cache(_STYLESHEETS_KEPT)(self._load)
        self._parameters = {
            self.resolve(each.name): layout.position(self.resolve(each.field)) for each in options.parameters
        }
        self._xml = layout.position(options.xml_field)
        self._source = layout.position(options.stylesheet_field) if options.stylesheet_in_field else None

    def process_row(self, row: Row) -> Iterator[Row]:
        # A fault of the one stylesheet is no fault of a row.
        shared = self._stylesheets(self.options.stylesheet) if self._source is None else None
        values = {name: self._parameter(row, position) for name, position in self._parameters.items()}
        try:
            stylesheet = shared or self._stylesheets(self._text(row, self._source or 0) or "")
            given = {name: value for name, value in values.items() if value is not None}
            yield (*row, stylesheet.apply(parse_text(self._text(row, self._xml)), given))
        except (HopError, OSError) as error:
            raise RowError(describe(error), field=self.options.result_field, code="XSLT01") from None

    def _load(self, source: str) -> Stylesheet:
        options = self.options
        is_file = options.field_names_file or not options.stylesheet_in_field
        properties = {each.name: self.resolve(each.value) for each in options.properties}
        return Stylesheet(self, self.locate(source) if is_file else source, properties)

    def _text(self, row: Row, position: int) -> Value:
        return convert_value(row[position], self._input_layout[position], HopType.STRING)

    def _parameter(self, row: Row, position: int) -> Value:
        is_plain = self._input_layout[position].type in (HopType.BOOLEAN, HopType.INTEGER, HopType.NUMBER)
        return row[position] if is_plain else self._text(row, position)
