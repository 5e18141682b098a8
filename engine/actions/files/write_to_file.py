from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.text import Encoding
from engine.definitions.options import ENCODING, PATH, options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


@options
class WriteToFileOptions:
    filename: str = tag(default="", refers_to=PATH)
    create_parent_folder: bool = tag("createParentFolder", default=False)
    append: bool = tag("appendFile", default=False)
    content: str = tag(default="", label="Text", language="text")
    encoding: str = tag(default="", offers=ENCODING)


class WriteToFile(Action[WriteToFileOptions]):
    title = "Write to file"
    category = "File management"

    @classmethod
    def describe(cls, options: WriteToFileOptions, given: Given) -> Description:
        return Description(writes=[Write(given.file(options.filename))])

    def execute(self, result: Result) -> bool:
        file, encoding = self.locate(self.options.filename), Encoding(self.resolve(self.options.encoding))
        content = encoding.encode(self.resolve(self.options.content))
        ensure_folder(file.parent, create=self.options.create_parent_folder)
        is_continued = self.options.append and file.exists() and file.size() > 0
        with file.open("ab" if self.options.append else "wb") as stream:
            stream.write(content if is_continued else encoding.mark + content)
        return True
