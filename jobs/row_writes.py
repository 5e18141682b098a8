"""The writes on the path of every job. Their SQL is the same on SQLite and PostgreSQL, and needs no compiler."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

_ROWS_AT_ONCE = 100


def update(model: type[Model], where: Mapping[str, object], changes: Mapping[str, object]) -> bool:
    """As `filter(**where).update(**changes)`, with plain values by their column. False if no row matched."""
    connection, meta = connections[DEFAULT_DB_ALIAS], model._meta
    pairs = (*changes.items(), *where.items())
    values = [meta.get_field(name).get_db_prep_save(value, connection) for name, value in pairs]  # type: ignore[union-attr]
    assignments, conditions = ([f'"{name}" = %s' for name in names] for names in (changes, where))
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {' AND '.join(conditions)}", values)
        return bool(cursor.rowcount)


def insert(
    rows: Sequence[Any], *, unique: Iterable[str] = (), replace: Container[str] = (), add: Container[str] = ()
) -> None:
    """As `bulk_create`. A stored row with the same `unique` columns has some replaced by the new row's, or added to."""
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [field.column for field in fields]
    changes = [f'"{name}" = excluded."{name}"' for name in columns if name in replace]
    changes += [f'"{name}" = {meta.db_table}."{name}" + excluded."{name}"' for name in columns if name in add]
    start = f"INSERT INTO {meta.db_table} ({_listed(columns)}) VALUES"
    conflict = f"ON CONFLICT ({_listed(unique)}) DO UPDATE SET {', '.join(changes)}" if changes else ""
    places = f"({', '.join(['%s'] * len(fields))})"
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[first : first + _ROWS_AT_ONCE]
        for row in batch:
            # Takes the ids of related objects that were saved after they were assigned.
            row._prepare_related_fields_for_save(operation_name="insert")
        values = [field.get_db_prep_save(field.pre_save(row, True), connection) for row in batch for field in fields]
        with connection.cursor() as cursor:
            cursor.execute(f"{start} {', '.join([places] * len(batch))} {conflict} RETURNING {meta.pk.column}", values)
            for row, (pk,) in zip(batch, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
