from engine.connectors.files.listing import existing_file
from engine.definitions.options import PATH, options, tag
from engine.formats.xml.parsing import parse_file
from engine.formats.xml.validation import Schemas, SchemaSource, validate_with_dtd
from engine.runtime.action import Action
from engine.runtime.result import Result


@options
class XsdOptions:
    document: str = tag("xmlFilename", default="", refers_to=PATH)
    schema: str = tag("xsdFilename", default="", refers_to=PATH)
    schema_source: SchemaSource = tag("xsdSource", default=SchemaSource.FILE)
    allow_external: bool = tag("allowExternalEntities", default=False)


class XsdValidator(Action[XsdOptions]):
    title = "XSD validator"

    def execute(self, result: Result) -> bool:
        options = self.options
        schema = self.locate(options.schema) if options.schema_source is SchemaSource.FILE else None
        root = parse_file(existing_file(self.locate(options.document)))
        Schemas().validate(root, schema, allow_external=options.allow_external)
        return True


@options
class DtdOptions:
    document: str = tag("xmlfilename", default="", refers_to=PATH)
    dtd: str = tag("dtdfilename", default="", refers_to=PATH)
    dtd_in_document: bool = tag("dtdintern", default=False)


class DtdValidator(Action[DtdOptions]):
    title = "DTD validator"

    def execute(self, result: Result) -> bool:
        options = self.options
        root = parse_file(existing_file(self.locate(options.document)))
        validate_with_dtd(root, None if options.dtd_in_document else self.locate(options.dtd))
        return True
