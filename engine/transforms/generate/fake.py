from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from engine.definitions.node import Node
from engine.definitions.option_writing import write_options
from engine.definitions.options import options, read_options, tag
from engine.errors import HopError
from engine.optional import require
from engine.runtime.description import Description, Given
from engine.runtime.transform import BatchTransform
from engine.transforms.generate.fake_topics import Topic, find_topic, java_types
from engine.values.batch import Batch
from engine.values.field import Field
from engine.values.sizes import row_size, rows_per_batch
from engine.values.types import column_of

# Faker takes some tens of microseconds for a value, so a whole batch would keep a stop waiting.
_ROWS_AT_ONCE = 4096
_OTHER_SPELLINGS = {
    "by": "ru_RU",
    "ee": "et_EE",
    "en": "en_US",
    "en_ind": "en_IN",
    "en_pak": "en_PK",
    "in_id": "id_ID",
    "nb_no": "no_NO",
}


@options
class FakeField:
    name: str = tag(default="", label="Output field name")
    type: str = tag(default="", label="Type of fake data")
    topic: str = tag(default="", label="Topic to generate")
    arguments: list[str] = tag("arguments/argument", factory=list, within="value", label="Parameters")

    @property
    def is_complete(self) -> bool:
        return bool(self.name and self.type and self.topic)

    def find(self) -> Topic | None:
        return find_topic(self.type, self.topic, len(self.arguments))


def _write_field(field: FakeField, node: Node) -> None:
    before = read_options(FakeField, node) if node.children else None
    write_options(field, node, before)
    # Hop finds the topic by the types of its arguments.
    types = java_types(field.type, field.topic, len(field.arguments))
    if not before or (before.find(), len(before.arguments)) != (field.find(), len(types)):
        for argument, name in zip(node.all("arguments/argument"), types, strict=True):
            argument.set("type", name)


@options
class FakeOptions:
    locale: str = ""
    fields: list[FakeField] = tag("fields/field", factory=list, write=_write_field)

    def topics(self) -> list[tuple[FakeField, Topic]]:
        return [(field, topic) for field in self.fields if field.is_complete and (topic := field.find())]


class Fake(BatchTransform[FakeOptions]):
    title = "Fake data"
    category = "Input"

    @classmethod
    def describe(cls, options: FakeOptions, given: Given) -> Description:
        return Description(given.input.plus(*(Field(field.name, topic.type) for field, topic in options.topics())))

    @classmethod
    def refusals(cls, options: FakeOptions) -> Iterator[str]:
        for field in options.fields:
            if field.is_complete and not field.find():
                yield f"the topic {field.type}.{field.topic}({', '.join(field.arguments)})"

    def open(self) -> None:
        library = require("faker", "fake")
        locale = _nearest_locale(self.resolve(self.options.locale), library.config.AVAILABLE_LOCALES)
        # Not every locale knows every topic. English then stands in, as it does in Hop, and Brazil for its tax numbers.
        self._locales = locale, "en_US", "pt_BR"
        self._faker = cache(partial(_new_faker, library))
        self._makers = [(topic, *self._tried(field, topic)) for field, topic in self.options.topics()]
        sample = [topic.make(faker, *arguments) for topic, faker, arguments in self._makers]
        self._step = min(_ROWS_AT_ONCE, rows_per_batch(row_size(sample)))

    def process(self, batch: Batch) -> None:
        for start in range(0, max(len(batch), 1), self._step):
            rows = batch.slice(start, self._step)
            columns = [
                column_of([topic.make(faker, *arguments) for _ in range(len(rows))], topic.type)
                for topic, faker, arguments in self._makers
            ]
            self.emit(rows.extended(self.outgoing, *columns))

    def _tried(self, field: FakeField, topic: Topic) -> tuple[Any, list[str]]:
        """The first faker that can make the topic, and the arguments."""
        arguments = [self.resolve(argument) for argument in field.arguments]
        for faker in map(self._faker, self._locales):
            try:
                topic.make(faker, *arguments)
            except AttributeError:
                continue
            except (ValueError, KeyError):
                break
            return faker, arguments
        raise HopError(f"Field '{field.name}': {field.type}.{field.topic} cannot be made of ({', '.join(arguments)})")


def _new_faker(library: Any, locale: str) -> Any:
    faker = library.Factory.create(locale, use_weighting=False)
    faker.seed_instance()
    return faker


def _nearest_locale(name: str, available: list[str]) -> str:
    spelling = name.replace("-", "_").lower()
    language = spelling.partition("_")[0]
    known = {each.lower(): each for each in available} | _OTHER_SPELLINGS
    candidates = (
        spelling,
        f"{language}_{language}",
        language,
        *(each for each in known if each.startswith(f"{language}_")),
    )
    return next((known[each] for each in candidates if each in known), "en_US")
