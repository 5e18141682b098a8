"""What a status says of a transform or an action, in XML and JSON alike."""

from hopapi.states import Snapshot, State, speed_of


def line_counts(copy: Snapshot) -> dict[str, int]:
    names = ("read", "written", "input", "output", "updated", "rejected")
    return {f"lines{name.capitalize()}": copy[name] for name in names}


def speed_text(copy: Snapshot) -> str:
    speed = speed_of(copy)
    return "-" if speed is None else f" {speed:,}"


def buffers_text(copy: Snapshot) -> str:
    return f"   {copy['input_buffer']}/{copy['output_buffer']}" if copy["status"] == "Running" else "-"


def action_status(visit: Snapshot) -> str:
    if not visit["result"]:
        return "RUNNING"
    return "FINISHED" if visit["result"]["success"] else "STOPPED"


def in_hops_order(state: State) -> list[Snapshot]:
    """The actions that have ended, then those that still run."""
    ended = [visit for visit in state.actions if visit["result"]]
    return ended if state.has_ended else ended + [visit for visit in state.actions if not visit["result"]]


def result_of_action(visit: Snapshot, hop_id: str) -> Snapshot:
    """Of one that has ended."""
    milliseconds = round((visit["ended_at"] - visit["started_at"]) * 1000)
    return {**visit["result"], "depth": visit["depth"], "milliseconds": milliseconds, "container": hop_id}


def result_of_run(state: State) -> Snapshot:
    """Of one that has a result. As in Hop, a workflow's carries the marks of its last action."""
    ended = in_hops_order(state) if state.has_ended else []
    marks = {"depth": ended[-1]["depth"], "container": state.id} if ended else {}
    return {**(state.result or {}), **marks, "channel": state.uid}
