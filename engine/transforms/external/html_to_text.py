from engine.definitions.options import FIELD, options, tag
from engine.errors import RowError
from engine.formats.html.cleaning import Safelist, cleaned
from engine.formats.html.elements import SPACES, parse_body
from engine.formats.html.text import normalised_text, whole_text
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.rowwise import map_texts


@options
class HtmlToTextOptions:
    html_field: str = tag("htmlField", default="", label="HTML text field", offers=FIELD)
    output_field: str = tag("outputField", default="html2text_output")
    clean_only: bool = tag("cleanOnly", default=False, label="Clean HTML only")
    safelist: Safelist = tag("safelistType", default=Safelist.BASIC)
    normalise: bool = tag("normalisedText", default=False, label="Normalize text")


class HtmlToText(BatchTransform[HtmlToTextOptions]):
    title = "HTML to text"
    category = "Transform"
    supports_error_hop = True

    @classmethod
    def describe(cls, options: HtmlToTextOptions, given: Given) -> Description:
        layout = given.input
        return Description(layout.plus(Field(options.output_field).made_from(layout[options.html_field])))

    def process(self, batch: Batch) -> Batch:
        texts = map_texts(self._converted, batch.text(self.options.html_field))
        return batch.extended(self.outgoing, texts)

    def _converted(self, page: str) -> str | None:
        if not (page := page.strip(SPACES)):
            return None
        if not self.options.clean_only:
            return normalised_text(page) if self.options.normalise else whole_text(page)
        try:
            return cleaned(parse_body(page), self.options.safelist)
        except RecursionError:
            raise RowError("The HTML is nested too deeply to be cleaned", code="Html2Text001") from None
