from collections.abc import Iterable, Sequence

from engine.connectors.web.availability import AvailabilityOptions, check_available
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.transforms.external.per_row import CallPerRow, text_reader
from engine.values.field import Field, Layout
from engine.values.types import HopType, Row, Value


@options
class WebServiceAvailableOptions(AvailabilityOptions):
    url_field: str = tag("urlField", default="")
    result_field: str = tag("resultfieldname", default="")


class WebServiceAvailable(CallPerRow[WebServiceAvailableOptions]):
    title = "Check if web service is available"
    error_code = "WebServiceAvailable001"

    def open(self) -> None:
        if not self.options.result_field:
            raise HopError("No result field is set")
        self._settings = self.options.client_settings(self)

    def result_fields(self) -> Sequence[Field]:
        return [Field(self.options.result_field, HopType.BOOLEAN)]

    def find_fields(self, layout: Layout) -> None:
        self._url = text_reader(layout, self.options.url_field)

    def call(self, row: Row) -> Iterable[Sequence[Value]]:
        url = self._url(row)
        if not url:
            raise HopError("The URL is empty")
        try:
            check_available(self, self._settings, url)
        except HopError as error:
            self.log.detailed(str(error))
            return [[False]]
        return [[True]]
