"""The database as lines of JSON: a table's name and columns, then a list for each of its rows.

Django's dumpdata would write the encrypted fields in the clear, and its output fits only the release that made it.
Here the models are those of the database's own migrations, and what is encrypted stays so.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from django.apps.registry import Apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

from hopcontrol.backups.manifest import BackupError
from jobs.database import few_at_a_time
from jobs.models.encrypted import Encrypted

# A row can be a chunk of a log or of a file.
_ROWS_AT_ONCE = 100

Migrations = Sequence[Sequence[str]]


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads see one moment, and keep no writer waiting. Django's `atomic` would take SQLite's write lock."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        else:
            cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction in which tables can be made. SQLite needs its checks put off for that."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def applied_migrations() -> list[list[str]]:
    return sorted(map(list, MigrationLoader(connection).applied_migrations))


def models_after(migrations: Migrations) -> Apps:
    return MigrationLoader(None).project_state(_latest(migrations)).apps


def dump(models: Apps, file: IO[str]) -> None:
    for table, model in sorted(_by_table(models).items()):
        fields = model._meta.local_concrete_fields
        print(json.dumps({"table": table, "columns": [field.column for field in fields]}), file=file)
        stored = (Cast(each.attname, TextField()) if isinstance(each, Encrypted) else each.attname for each in fields)
        for row in few_at_a_time(model._base_manager.values_list(*stored), _ROWS_AT_ONCE):
            print(json.dumps(row, default=_as_text), file=file)


def load(migrations: Migrations, file: IO[str]) -> None:
    """Into an empty database, which it brings to those migrations."""
    executor = MigrationExecutor(connection)
    models = _by_table(executor.migrate(_latest(migrations)).apps)
    # Also defers them again, where a migration has left one immediate.
    connection.check_constraints()
    for is_heading, lines in groupby(map(json.loads, file), key=lambda line: isinstance(line, dict)):
        if is_heading:
            *_, heading = lines
        else:
            _insert(models[heading["table"]], heading["columns"], lines)
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def upgrade() -> None:
    """Applies the migrations that came after the backup, in the caller's transaction."""

    def after_each(action: str, *_: object) -> None:
        # PostgreSQL alters no table while checks of its changed rows are put off.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, after_each)
    executor.migrate(executor.loader.graph.leaf_nodes())
    # Finds nothing to apply, but adds the content types and permissions of new models.
    call_command("migrate", verbosity=0, skip_checks=True)


def _latest(migrations: Migrations) -> list[tuple[str, str]]:
    """Those on which none of the others depends. Django takes an earlier one as a target to go back to."""
    keys, nodes = {(app, name) for app, name in migrations}, MigrationLoader(None).graph.node_map
    if unknown := keys - nodes.keys():
        raise BackupError(f"The data is of a newer Hop Control, with the migration {'.'.join(min(unknown))}")
    return sorted(key for key in keys if not any(child.key in keys for child in nodes[key].children))


def _by_table(models: Apps) -> dict[str, type[Model]]:
    return {
        model._meta.db_table: model for model in models.get_models(include_auto_created=True) if not model._meta.proxy
    }


def _as_text(value: object) -> str:
    """As the field's `to_python` reads it."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _insert(model: type[Model], columns: list[str], rows: Iterator[list[Any]]) -> None:
    """With SQL of its own: saving a model would encrypt again, and set the fields that take the current time."""
    quoted = connection.ops.quote_name
    by_column = {field.column: field for field in model._meta.fields}
    fields, table = [by_column[column] for column in columns], quoted(model._meta.db_table)
    statement = f"INSERT INTO {table} ({', '.join(map(quoted, columns))}) VALUES ({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # Rows that a migration has made are in the backup too.
        cursor.execute(f"DELETE FROM {table}")
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            cursor.executemany(statement, [_parameters(fields, row) for row in batch])


def _parameters(fields: Iterable[Field], row: list[Any]) -> list[Any]:
    return [
        value if isinstance(field, Encrypted) else field.get_db_prep_save(field.to_python(value), connection)
        for field, value in zip(fields, row, strict=True)
    ]
