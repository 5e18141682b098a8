"""All that a plug-in imports from Hop Control. docs/plug-ins.md is its manual."""

from engine.connectors.databases.columns import Column, native_column
from engine.connectors.databases.connection import Connection
from engine.connectors.databases.dialect import Dialect
from engine.connectors.databases.jdbc_options import KnownOptions
from engine.definitions.options import FIELD, PATH, options, tag
from engine.errors import BadRows, HopError, RowError
from engine.locations.remote import Facts, RemoteLocation
from engine.runtime.action import Action
from engine.runtime.description import Description, Given, Write
from engine.runtime.result import Result
from engine.runtime.transform import BatchTransform, RowTransform, Transform
from engine.values.batch import Batch
from engine.values.field import Field, Layout
from engine.values.types import HopType

__all__ = [
    "FIELD",
    "PATH",
    "Action",
    "BadRows",
    "Batch",
    "BatchTransform",
    "Column",
    "Connection",
    "Description",
    "Dialect",
    "Facts",
    "Field",
    "Given",
    "HopError",
    "HopType",
    "KnownOptions",
    "Layout",
    "RemoteLocation",
    "Result",
    "RowError",
    "RowTransform",
    "Transform",
    "Write",
    "native_column",
    "options",
    "tag",
]
