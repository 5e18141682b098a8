"""The options of Dimension lookup/update."""

from enum import Enum

from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.transforms.database.technical_keys import KeyCreation


class Treatment(Enum):
    """What a change in a field does, or what a column without a field is filled with."""

    NEW_VERSION = "insert"
    OVERWRITE = "update"
    OVERWRITE_ALL_VERSIONS = "punch through"
    DATE_INSERTED_OR_UPDATED = "dateinsertedorupdated"
    DATE_INSERTED = "dateinserted"
    DATE_UPDATED = "dateupdated"
    IS_LAST_VERSION = "lastversion"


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
    field: str = tag("name", default="")
    column: str = tag("lookup", default="")
    # Where the dimension is only looked up, this holds the name of a type.
    update: str = ""

    @property
    def treatment(self) -> Treatment:
        word = self.update.strip().lower()
        try:
            return Treatment({"n": "insert", "y": "update"}.get(word, word))
        except ValueError:
            raise HopError(f"Column '{self.column}' has no known type of dimension update: '{self.update}'") from None


@options
class DimensionLookupOptions(ConnectionOptions):
    schema: str = ""
    table: str = ""
    commit: str = ""
    update: bool = False
    keys: list[DimensionField] = tag("fields/key", factory=list)
    fields: list[DimensionField] = tag("fields/field", factory=list)
    date_field: str = tag("fields/date/name", default="")
    from_column: str = tag("fields/date/from", default="")
    to_column: str = tag("fields/date/to", default="")
    technical_key: str = tag("fields/return/name", default="")
    technical_key_rename: str = tag("fields/return/rename", default="")
    version_column: str = tag("fields/return/version", default="")
    creation_method: KeyCreation | None = tag("fields/return/creation_method", default=None)
    use_autoinc: bool = tag("fields/return/use_autoinc", default=False)
    sequence: str = ""
    key_source_field: str = tag("tkSourceField", default="")
    min_year: int = 1900
    max_year: int = 2199
    cache_size: int = 5000
    preload_cache: bool = False
    use_start_date_alternative: bool = False
    start_date_alternative: StartDate = StartDate.NONE
    start_date_field: str = tag("start_date_field_name", default="")
    unknown_row_check_disabled: bool = False

    @property
    def creation(self) -> KeyCreation:
        """Older files name no method."""
        implied = KeyCreation.AUTO_INCREMENT if self.use_autoinc else KeyCreation.TABLE_MAXIMUM
        return self.creation_method or (KeyCreation.SEQUENCE if self.sequence else implied)

    @property
    def start_date(self) -> StartDate:
        return self.start_date_alternative if self.use_start_date_alternative else StartDate.NONE
