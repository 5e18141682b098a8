"""The options of Dimension lookup/update."""

from collections.abc import Callable, Iterable
from enum import Enum

from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.option_writing import write_number
from engine.definitions.options import COLUMN, FIELD, options, tag
from engine.errors import HopError
from engine.transforms.database.technical_keys import KeyCreation
from engine.values.field import Field, Layout
from engine.values.types import HopType


class Treatment(Enum):
    """What a change in a field does, or what a column without a field is filled with."""

    NEW_VERSION = "insert"
    OVERWRITE = "update"
    OVERWRITE_ALL_VERSIONS = "punch through"
    DATE_INSERTED_OR_UPDATED = "dateinsertedorupdated"
    DATE_INSERTED = "dateinserted"
    DATE_UPDATED = "dateupdated"
    IS_LAST_VERSION = "lastversion"


_UPDATES = ("Insert", "Update", "Punch through", "DateInsertedOrUpdated", "DateInserted", "DateUpdated", "LastVersion")


class StartDate(Enum):
    NONE = "none"
    SYSTEM_DATE = "sysdate"
    PIPELINE_START = "pipeline_start"
    NULL = "null"
    FIELD = "column_value"

    @classmethod
    def _missing_(cls, value: object) -> "StartDate | None":
        return cls.PIPELINE_START if value == "trans_start" else None


@options
class DimensionField:
    field: str = tag("name", default="", offers=FIELD)
    column: str = tag("lookup", default="", offers=COLUMN)
    # Where the dimension is only looked up, this holds the name of a type.
    update: str = tag(default="", offers=_UPDATES, new="Insert")

    @property
    def treatment(self) -> Treatment:
        word = self.update.strip().lower()
        try:
            return Treatment({"n": "insert", "y": "update"}.get(word, word))
        except ValueError:
            raise HopError(f"Column '{self.column}' has no known type of dimension update: '{self.update}'") from None


@options
class DimensionLookupOptions(ConnectionOptions):
    schema: str = tag(default="", label="Target schema")
    table: str = tag(default="", label="Target table")
    commit: str = tag(default="0", write=write_number, label="Commit size")
    update: bool = tag(default=False, label="Update the dimension")
    keys: list[DimensionField] = tag("fields/key", factory=list, label="Key fields")
    fields: list[DimensionField] = tag("fields/field", factory=list)
    date_field: str = tag("fields/date/name", default="", label="Stream date field", offers=FIELD)
    from_column: str = tag("fields/date/from", default="", label="Date range start field")
    to_column: str = tag("fields/date/to", default="", label="Table date range end")
    technical_key: str = tag("fields/return/name", default="")
    technical_key_rename: str = tag("fields/return/rename", default="", label="New name")
    version_column: str = tag("fields/return/version", default="", label="Version field")
    creation_method: KeyCreation | None = tag(
        "fields/return/creation_method", default=None, label="Creation of technical key"
    )
    use_autoinc: bool = tag("fields/return/use_autoinc", default=False, label="Use auto increment field")
    sequence: str = ""
    key_source_field: str = tag("tkSourceField", default="", label="Input field of the technical key")
    min_year: int = 1900
    max_year: int = 2199
    cache_size: int = 5000
    preload_cache: bool = False
    use_start_date_alternative: bool = False
    start_date_alternative: StartDate = StartDate.NONE
    start_date_field: str = tag("start_date_field_name", default="", offers=FIELD)
    unknown_row_check_disabled: bool = tag(default=False, label="Do not check or insert the unknown record")

    shown_first = (
        "connection",
        "schema",
        "table",
        "update",
        "keys",
        "fields",
        "technical_key",
        "version_column",
        "date_field",
        "from_column",
        "to_column",
    )

    def __post_init__(self) -> None:
        # So that a new step is saved with one, which Hop needs.
        self.creation_method = self.creation

    @property
    def creation(self) -> KeyCreation:
        """Older files name no method."""
        implied = KeyCreation.AUTO_INCREMENT if self.use_autoinc else KeyCreation.TABLE_MAXIMUM
        return self.creation_method or (KeyCreation.SEQUENCE if self.sequence else implied)

    @property
    def attributes(self) -> list[DimensionField]:
        """The columns that an update fills from the stream's fields."""
        from_fields = (Treatment.NEW_VERSION, Treatment.OVERWRITE, Treatment.OVERWRITE_ALL_VERSIONS)
        return [each for each in self.fields if each.treatment in from_fields]

    def key_field(self, layout: Layout, resolve: Callable[[str], str]) -> Field:
        """The technical key, as the stream gets it."""
        name = self.technical_key_rename or self.technical_key
        if self.creation is KeyCreation.FIELD:
            return layout[resolve(self.key_source_field)].but(name=name, read_as=None)
        if self.creation is KeyCreation.UUID:
            return Field(name, HopType.STRING, 36, 0)
        return Field(name, HopType.INTEGER, 9, 0)

    def returned(self, stored: Iterable[Field]) -> list[Field]:
        """The fields that a lookup makes of its columns."""
        return [column.but(name=each.field or each.column) for each, column in zip(self.fields, stored, strict=True)]

    @property
    def start_date(self) -> StartDate:
        return self.start_date_alternative if self.use_start_date_alternative else StartDate.NONE
