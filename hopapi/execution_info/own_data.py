"""The data of our own runs: a pipeline's sampled rows, and each action's result."""

import time

from engine.engines.remote.data_sets import DataSet, pack_data_sets
from engine.values.field import Field, Layout
from hopapi.execution_info.own_ids import step_id, steps_of
from hopapi.execution_info.posted import Document
from hopapi.states import Snapshot
from jobs.models import Execution, Handback


def data_of_transforms(run: Execution, owner: str) -> Document:
    kept = Handback.objects.filter(job=run.job_id).values_list("sampled_rows", flat=True).first() or {}
    sampled = kept.get(run.uid) or {"sets": {}, "rows": pack_data_sets({})}
    ids = {(copy["name"], copy["copy"]): step_id(run, copy) for copy in steps_of(run)}
    sets = [
        _set_meta(key, ids[each["name"], each["copy"]], each["name"], each["copy"], each["description"])
        for key, each in sampled["sets"].items()
    ]
    return _data(run, "Transform", owner, run.snapshot["ended_at"], sets, sampled["rows"])


def data_of_action(run: Execution, visit: Snapshot) -> Document:
    owner, rows = step_id(run, visit), {}
    if result := visit["result"]:
        rows["result"] = _result_rows(result)
    sets = [_set_meta(key, owner, visit["name"], visit["depth"], "Result details of action") for key in rows]
    return {
        **_data(run, "Action", owner, visit["ended_at"], sets, pack_data_sets(rows)),
        "dataSetMeta": _set_meta(owner, owner, visit["name"], visit["depth"], "action"),
    }


def _result_rows(result: Snapshot) -> DataSet:
    """Hop GUI marks an action as failed or not by these keys."""
    facts = {"result?": result["success"], "errors": result["errors"], "stopped?": result["stopped"]}
    return Layout([Field("key"), Field("value")]), [(key, str(value).lower()) for key, value in facts.items()]


def _data(run: Execution, kind: str, owner: str, ended_at: float | None, sets: list[Document], rows: str) -> Document:
    return {
        "executionType": kind,
        "dataSetMeta": None,
        "finished": ended_at is not None,
        "collectionDate": round((ended_at or time.time()) * 1000),
        "parentId": run.uid,
        "ownerId": owner,
        "setMetaData": {each["setKey"]: each for each in sets},
        "rowsBinaryGzipBase64Encoded": rows,
    }


def _set_meta(key: str, owner: str, name: str, number: int, description: str) -> Document:
    return {
        "setKey": key,
        "logChannelId": owner,
        "name": name,
        "fieldName": None,
        "sampleDescription": None,
        "copyNr": str(number),
        "description": description,
    }
