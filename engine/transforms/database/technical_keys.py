"""The surrogate keys of dimension tables."""

import itertools
from enum import Enum

from engine.connectors.databases.statements import Statement
from engine.connectors.databases.table import Table
from engine.runtime.execution import Execution


class KeyCreation(Enum):
    TABLE_MAXIMUM = "tablemax"
    AUTO_INCREMENT = "autoinc"
    SEQUENCE = "sequence"
    UUID = "uuid"
    FIELD = "field"


def next_above_maximum(execution: Execution, table: Table, column: str) -> int:
    """All the transforms of a pipeline draw from one counter, since they cannot see each other's new rows."""
    name = (next_above_maximum, table.session.dialect.settings.name, table.name.lower(), column.lower())
    if name not in execution.shared:
        [(highest,)] = Statement(table.session, f"SELECT MAX({table.quote(column)}) FROM {table.name}").fetch()
        execution.shared.setdefault(name, itertools.count(int(highest or 0) + 1))
    return next(execution.shared[name])
