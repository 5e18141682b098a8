"""The actions that create a file or a folder."""

from engine.connectors.files.naming import ensure_folder
from engine.definitions.options import PATH, options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result


@options
class CreateFileOptions:
    filename: str = tag(default="", refers_to=PATH)
    fail_if_exists: bool = tag("fail_if_file_exists", default=False)
    add_to_result: bool = tag("add_filename_result", default=False)


class CreateFile(Action[CreateFileOptions]):
    title = "Create file"
    category = "File management"

    @classmethod
    def describe(cls, options: CreateFileOptions, given: Given) -> Description:
        return Description(writes=[Write(given.file(options.filename))])

    def execute(self, result: Result) -> bool:
        file = self.locate(self.options.filename).resolved()
        if self.options.add_to_result:
            self.add_result_file(result, file)
        if not file.exists():
            ensure_folder(file.parent, create=True)
            file.open("ab").close()
        elif self.options.fail_if_exists:
            self.log.error(f"The file {file} exists already")
            return False
        return True


@options
class CreateFolderOptions:
    folder: str = tag("foldername", default="", refers_to=PATH)
    fail_if_exists: bool = tag("fail_of_folder_exists", default=False)


class CreateFolder(Action[CreateFolderOptions]):
    title = "Create a folder"
    category = "File management"

    @classmethod
    def describe(cls, options: CreateFolderOptions, given: Given) -> Description:
        return Description()

    def execute(self, result: Result) -> bool:
        folder = self.locate(self.options.folder).resolved()
        if not folder.exists():
            folder.make_folders()
        elif self.options.fail_if_exists:
            self.log.error(f"The {folder.kind} {folder} exists already")
            return False
        return True
