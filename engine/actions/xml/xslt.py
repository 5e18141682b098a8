from enum import Enum

from engine.connectors.files.listing import existing_file
from engine.connectors.files.naming import time_stamp, unique_name
from engine.connectors.files.selection import row_texts
from engine.connectors.files.tally import Tally
from engine.connectors.files.text import Encoding
from engine.connectors.files.transfers import UNIQUE_MASK
from engine.definitions.options import PATH, options, tag
from engine.errors import HopError
from engine.formats.xml.parsing import parse_file
from engine.formats.xml.stylesheet import OutputProperty, Parameter, Stylesheet
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


class IfExists(Enum):
    UNIQUE_NAME = 0
    SKIP = 1
    FAIL = 2
    OVERWRITE = -1


@options
class XsltOptions:
    document: str = tag("xmlfilename", default="", refers_to=PATH, label="XML file name")
    stylesheet: str = tag("xslfilename", default="", refers_to=PATH, label="XSL file name")
    output: str = tag("outputfilename", default="", refers_to=PATH, label="Output filename")
    names_from_rows: bool = tag("filenamesfromprevious", default=False, label="Get filenames from previous result")
    if_exists: IfExists = tag("ifFileExists", default=IfExists.SKIP)
    add_to_result: bool = tag("addfiletoresult", default=False)
    parameters: list[Parameter] = tag("parameters/parameter", factory=list)
    properties: list[OutputProperty] = tag("outputproperties/outputproperty", factory=list, label="Output properties")


class Xslt(Action[XsltOptions]):
    title = "XSL Transformation"
    category = "XML"

    @classmethod
    def describe(cls, options: XsltOptions, given: Given) -> Description:
        if options.names_from_rows:
            return Description()
        reads = [given.file(options.document), given.file(options.stylesheet)]
        return Description(reads=reads, writes=[Write(given.file(options.output))])

    def execute(self, result: Result) -> bool:
        options, tally = self.options, Tally(self)
        named = [(options.document, options.stylesheet, options.output)]
        for document, stylesheet, output in row_texts(result, 3) if options.names_from_rows else named:
            with tally.attempt():
                self._transform(document, stylesheet, output, result)
                tally.done += 1
        result.lines.written = tally.done
        return tally.verdict(result)

    def _transform(self, document: str, stylesheet_name: str, output: str, result: Result) -> None:
        options, source, target = self.options, existing_file(self.locate(document)), self.locate(output)
        properties = {each.name: self.resolve(each.value) for each in options.properties}
        stylesheet = Stylesheet(self, self.locate(stylesheet_name), properties)
        if target.exists():
            if options.if_exists is IfExists.FAIL:
                raise HopError(f"The output file {target} exists")
            if options.if_exists is IfExists.SKIP:
                return
            if options.if_exists is IfExists.UNIQUE_NAME:
                target = unique_name(target, f"_{time_stamp(UNIQUE_MASK)}")
        parameters = {self.resolve(each.name): self.resolve(each.field) for each in options.parameters}
        text, encoding = stylesheet.apply(parse_file(source), parameters), Encoding(stylesheet.encoding)
        with target.replacing() as stream:
            stream.write(encoding.mark + encoding.encode(text))
        if options.add_to_result:
            self.add_result_file(result, target)
