"""Where a filter sends the rows that pass and those that do not."""

from typing import Any

from engine.runtime.streams import Outlet
from engine.runtime.transform import Transform


def two_way_outlets(transform: Transform[Any], true_target: str, false_target: str) -> dict[bool, Outlet | None]:
    """With no target named, passing rows take every hop. The rows for a target whose hop is disabled are dropped."""
    targets = {True: true_target, False: false_target}
    named = {answer: name for answer, name in targets.items() if transform.pipeline.definition.transform(name)}
    if not named:
        return {True: None}
    return {answer: transform.target_stream(name) for answer, name in named.items() if transform.copy.leads_to(name)}
