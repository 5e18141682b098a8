from collections.abc import Iterable, Sequence

from engine.connectors.web.availability import AvailabilityOptions, check_available
from engine.definitions.options import FIELD, options, tag
from engine.errors import HopError
from engine.runtime.description import Surroundings
from engine.transforms.external.per_row import CallPerRow
from engine.values.field import Field
from engine.values.types import HopType, Row, Value


@options
class WebServiceAvailableOptions(AvailabilityOptions):
    url_field: str = tag("urlField", default="", label="URL field", offers=FIELD)
    result_field: str = tag("resultfieldname", default="")


class WebServiceAvailable(CallPerRow[WebServiceAvailableOptions]):
    title = "Check if web service is available"
    category = "Validation"
    error_code = "WebServiceAvailable001"

    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("No result field is set")
        self._settings = self.options.client_settings(self)

    @classmethod
    def result_fields(cls, options: WebServiceAvailableOptions) -> Sequence[Field]:
        return [Field(options.result_field, HopType.BOOLEAN)]

    @classmethod
    def input_names(cls, options: WebServiceAvailableOptions, given: Surroundings) -> Iterable[str | None]:
        return [options.url_field]

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        url = self.text(row, self.options.url_field)
        if not url:
            raise HopError("The URL is empty")
        try:
            check_available(self, self._settings, url)
        except HopError as error:
            self.log.detailed(str(error))
            return [[False]]
        return [[True]]
