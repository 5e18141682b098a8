"""Transforms that hold rows back until something has finished."""

from engine.definitions.options import STEP, options, tag
from engine.errors import HopError
from engine.kernels.spool import Spool, fit_to_keep
from engine.runtime.description import Description, Given
from engine.runtime.transform import Transform
from engine.runtime.transform_copy import TransformCopy
from engine.values.batch import Batch


@options
class BlockingOptions:
    pass_all_rows: bool = False
    directory: str = tag(default="", label="Spool directory")


class Blocking(Transform[BlockingOptions]):
    title = "Blocking transform"
    category = "Flow"

    @classmethod
    def describe(cls, options: BlockingOptions, given: Given) -> Description:
        return Description(given.input)

    def run(self) -> None:
        if self.options.pass_all_rows:
            self._pass_all()
        else:
            self._pass_last()
        self.emit(Batch.nulls(self.input.layout, 0))

    def _pass_last(self) -> None:
        last = None
        for batch in self.input:
            last = batch.slice(len(batch) - 1)
        if last:
            self.emit(last)

    def _pass_all(self) -> None:
        held = Spool(new_spill=lambda: self.spill_in(self.options.directory))
        try:
            for batch in self.input:
                held.add(fit_to_keep(batch))
            for batch in held:
                self.emit(batch)
        finally:
            held.clear()


@options
class Awaited:
    name: str = tag(default="", refers_to=STEP, label="Transform name")
    copy: str = tag("CopyNr", default="0", label="Copy nr")


@options
class BlockUntilOptions:
    transforms: list[Awaited] = tag("transforms/transform", factory=list, label="Watch the following transforms")


class BlockUntilTransformsFinish(Transform[BlockUntilOptions]):
    title = "Blocking until transforms finish"
    category = "Flow"
    takes_mixed_layouts = True

    @classmethod
    def describe(cls, options: BlockUntilOptions, given: Given) -> Description:
        return Description(given.input)

    def open(self) -> None:
        if not self.options.transforms:
            raise HopError("No transform to wait for is named")
        # A preview runs only a part of the pipeline.
        self._awaited = [
            self._copy_of(each)
            for each in self.options.transforms
            if not self.context.preview or self.pipeline.definition.transform(each.name)
        ]

    def run(self) -> None:
        self.await_copies(self._awaited)
        for batch in self.input.with_layout():
            self.emit(batch)

    def _copy_of(self, awaited: Awaited) -> TransformCopy:
        if awaited.name.lower() == self.name.lower() or self.copy.leads_to(awaited.name):
            raise HopError(f"It cannot wait for '{awaited.name}', which only finishes after it")
        copies = self.pipeline.copies_of(awaited.name)
        number = self.number(awaited.copy, f"The copy number of '{awaited.name}'", blank=0)
        if not 0 <= number < len(copies):
            raise HopError(f"Transform '{awaited.name}' has no copy {number}. Its copies count from 0")
        return copies[number]
