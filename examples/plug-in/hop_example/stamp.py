"""An action that adds a line to a file."""

from engine.api.plugins import PATH, Action, Description, Given, Result, Write, options, tag


@options
class StampOptions:
    filename: str = tag(default="", refers_to=PATH)
    text: str = "done"


class Stamp(Action[StampOptions]):
    title = "Stamp a file"

    @classmethod
    def describe(cls, options: StampOptions, given: Given) -> Description:
        return Description(writes=[Write(given.file(options.filename))])

    def execute(self, result: Result) -> bool:
        with self.locate(self.options.filename).open("ab") as file:
            file.write(f"{self.resolve(self.options.text)}\n".encode())
        return True
