from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.connectors.files.listing import existing_file
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.definitions.options import FIELD, PATH, options, tag
from engine.formats.xml.parsing import BadXml, parse_file, parse_text
from engine.formats.xml.validation import Schemas, SchemaSource
from engine.runtime.description import Description, Given
from engine.values.field import Field
from engine.values.types import HopType


@options
class XsdValidatorOptions:
    xml_field: str = tag("xmlstream", default="", label="XML field", offers=FIELD)
    names_file: bool = tag("xmlsourcefile", default=False, label="XML source is a file")
    schema_source: SchemaSource = tag("xsdsource", default=SchemaSource.FILE, label="XSD source")
    schema_file: str = tag("xdsfilename", default="", refers_to=PATH, label="XSD filename")
    schema_field: str = tag("xsddefinedfield", default="", label="XSD filename field", offers=FIELD)
    allow_external: bool = tag(
        "allowExternalEntities", default=False, label="Enable external entity for XSD validation"
    )
    result_field: str = tag("resultfieldname", default="result")
    result_as_text: bool = tag("outputstringfield", default=False, label="Output string field")
    if_valid: str = tag("ifxmlvalid", default="", label="Value when XML is valid")
    if_invalid: str = tag("ifxmlunvalid", default="", label="Value when XML is invalid")
    add_message: bool = tag("addvalidationmsg", default=False, label="Add validation msg in output")
    message_field: str = tag("validationmsgfield", default="ValidationMsgField", label="Validation msg field")


class XsdValidator(PerNameTransform[XsdValidatorOptions]):
    title = "XSD validator"
    category = "Validation"
    error_code = "XSD001"

    @classmethod
    def describe(cls, options: XsdValidatorOptions, given: Given) -> Description:
        has_file = options.schema_source is SchemaSource.FILE and given.text(options.schema_file)
        return replace(super().describe(options, given), reads=[given.file(options.schema_file)] if has_file else [])

    def open(self) -> None:
        self._schemas = Schemas()

    @classmethod
    def name_fields(cls, options: XsdValidatorOptions, given: Given) -> list[str]:
        return [options.xml_field, options.schema_field if options.schema_source is SchemaSource.FIELD else ""]

    @classmethod
    def added_fields(cls, options: XsdValidatorOptions, given: Given) -> list[Field]:
        kind = HopType.STRING if options.result_as_text else HopType.BOOLEAN
        result = Field(given.resolve(options.result_field), kind)
        return [result, Field(given.resolve(options.message_field))] if options.add_message else [result]

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        options, (xml, schema_name) = self.options, texts
        schema = None
        if options.schema_source is not SchemaSource.DOCUMENT:
            name = schema_name if options.schema_source is SchemaSource.FIELD else options.schema_file
            schema = existing_file(self.locate(name))
        try:
            root = parse_file(existing_file(self.locate(xml))) if options.names_file else parse_text(xml)
            self._schemas.validate(root, schema, allow_external=options.allow_external)
            fault = None
        except BadXml as error:
            fault = str(error)
        word = options.if_invalid if fault else options.if_valid
        verdict = self.resolve(word) if options.result_as_text else not fault
        yield [verdict, fault] if options.add_message else [verdict]
