from collections.abc import Iterator, Sequence

from engine.connectors.files.listing import existing_file
from engine.connectors.files.naming import ensure_folder
from engine.connectors.files.per_name import PerNameTransform, Values
from engine.connectors.files.transfers import Operation
from engine.definitions.options import FIELD, options, tag
from engine.locations import Location
from engine.runtime.description import Given


@options
class ProcessFilesOptions:
    operation: Operation = tag("operation_type", default=Operation.COPY)
    source_field: str = tag("sourcefilenamefield", default="", label="Source filename field", offers=FIELD)
    target_field: str = tag("targetfilenamefield", default="", label="Target filename field", offers=FIELD)
    overwrite: bool = tag("overwritetargetfile", default=False, label="Overwrite target file")
    create_parent_folder: bool = tag("createparentfolder", default=False)
    simulate: bool = tag(default=False, label="Set simulation mode")
    add_to_result: bool = tag("addresultfilenames", default=False)


class ProcessFiles(PerNameTransform[ProcessFilesOptions]):
    title = "Process files"
    category = "Utility"
    side_effect = "copies, moves or deletes files"
    error_code = "ProcessFiles001"

    @classmethod
    def name_fields(cls, options: ProcessFilesOptions, given: Given) -> Sequence[str]:
        has_target = options.operation is not Operation.DELETE
        return [options.source_field] + [options.target_field] * has_target

    def rows_for(self, texts: Sequence[str]) -> Iterator[Values]:
        source = existing_file(self.locate(texts[0]))
        if self.options.operation is not Operation.DELETE:
            self._transfer(source, self.locate(texts[1]))
        elif not self.options.simulate:
            source.delete()
        yield ()

    def _transfer(self, source: Location, target: Location) -> None:
        options = self.options
        is_taken = target.exists() and existing_file(target)
        ensure_folder(target.parent, create=options.create_parent_folder)
        if not options.simulate and (options.overwrite or not is_taken):
            (source.copy_to if options.operation is Operation.COPY else source.move_to)(target)
        if options.add_to_result and target.exists():
            self.add_result_file(target, "File was processed by a Process files transform")
