"""A workflow's `workflow_tracker`: its start and end, each action's, and the same for the workflows that it runs."""

from typing import Any

from engine.engines.remote.wire import date_text, result_tags
from hopapi.formats.steps import result_of_action, result_of_run
from hopapi.reports import Report
from hopapi.states import Snapshot, State

Tags = dict[str, Any]


def tracker(state: State, report: Report) -> Tags:
    """`state` is that of the report's own workflow, or of one nested in it."""
    if not state.started_at:
        return _node(state, None, [])
    timed = [each for visit in state.actions for each in _of_action(visit, state, report)]
    # Parallel branches interleave.
    timed.sort(key=lambda each: each[0])
    children = [_node(state, _event(state.started_at, "Start of workflow execution", "Start"), [])]
    children += [node for _, node in timed]
    if state.result and state.ended_at:
        end = _event(state.ended_at, "Workflow execution finished", "Finished")
        children.append(_node(state, end | _outcome(state.uid, result_of_run(state)), []))
    return _node(state, None, children)


def _of_action(visit: Snapshot, state: State, report: Report) -> list[tuple[float, Tags]]:
    caller = (state.uid, visit["id"])
    action = {"action_name": visit["name"], "action_filename": report.called_files.get(caller)}
    start = _event(visit["started_at"], "Start of action", visit["reason"])
    timed = [(visit["started_at"], _node(state, start | action, []))]
    timed += [(visit["started_at"], tracker(nested, report)) for nested in report.nested_workflows.get(caller, ())]
    if visit["result"]:
        outcome = _outcome(f"{state.uid}:{visit['id']}", result_of_action(visit, report.state.id))
        end = _event(visit["ended_at"], "End of action", "")
        timed.append((visit["ended_at"], _node(state, end | action | outcome, [])))
    return timed


def _event(moment: float, comment: str, reason: str) -> Tags:
    return {
        "action_name": None,
        "comment": comment,
        "reason": reason,
        "log_date": date_text(moment),
        "action_filename": None,
        "log_channel_id": None,
        "checkpoint": False,
        "bytes_read": 0,
        "bytes_written": 0,
    }


def _outcome(channel: str | None, result: Snapshot) -> Tags:
    return {"log_channel_id": channel, "result": result_tags(result)}


def _node(state: State, event: Tags | None, children: list[Tags]) -> Tags:
    return {
        "workflow_name": state.name,
        "workflow_filename": state.filename,
        "action_result": event or [],
        "workflow_trackers": {"workflow_tracker": children},
    }
