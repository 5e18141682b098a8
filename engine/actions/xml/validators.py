from engine.connectors.files.listing import existing_file
from engine.definitions.options import PATH, options, tag
from engine.formats.xml.parsing import parse_file
from engine.formats.xml.validation import Schemas, SchemaSource, validate_with_dtd
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class XsdOptions:
    document: str = tag("xmlFilename", default="", refers_to=PATH, label="XML file name")
    schema: str = tag("xsdFilename", default="", refers_to=PATH, label="XSD file name")
    schema_source: SchemaSource = tag("xsdSource", default=SchemaSource.FILE, label="XSD source")
    allow_external: bool = tag("allowExternalEntities", default=False, label="Enable external entity")


class XsdValidator(Action[XsdOptions]):
    title = "XSD validator"
    category = "XML"

    @classmethod
    def describe(cls, options: XsdOptions, given: Given) -> Description:
        names = [options.document] + [options.schema] * (options.schema_source is SchemaSource.FILE)
        return Description(reads=[given.file(name) for name in names])

    def execute(self, result: Result) -> bool:
        options = self.options
        schema = self.locate(options.schema) if options.schema_source is SchemaSource.FILE else None
        root = parse_file(existing_file(self.locate(options.document)))
        Schemas().validate(root, schema, allow_external=options.allow_external)
        return True


@options
class DtdOptions:
    document: str = tag("xmlfilename", default="", refers_to=PATH, label="XML file name")
    dtd: str = tag("dtdfilename", default="", refers_to=PATH, label="DTD file name")
    dtd_in_document: bool = tag("dtdintern", default=False, label="DTD intern")


class DtdValidator(Action[DtdOptions]):
    title = "DTD validator"
    category = "XML"

    @classmethod
    def describe(cls, options: DtdOptions, given: Given) -> Description:
        names = [options.document] + [options.dtd] * (not options.dtd_in_document)
        return Description(reads=[given.file(name) for name in names])

    def execute(self, result: Result) -> bool:
        options = self.options
        root = parse_file(existing_file(self.locate(options.document)))
        validate_with_dtd(root, None if options.dtd_in_document else self.locate(options.dtd))
        return True
