"""A project's run configurations as its latest check found them: which exist, and what they give a parameter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from jobs.models import DefinitionFile, Inspection, Project


@dataclass
class CheckedConfiguration:
    name: str = "local"
    # Why nothing can run under it.
    problem: str = ""
    # True for the `local` of a project that does not define one.
    is_built_in: bool = True
    is_remote: bool = False
    # Whether jobs would run otherwise under the built-in one.
    has_settings: bool = False
    # Of the variables that are named like some file's parameter, with secrets masked.
    values: dict[str, str] = field(default_factory=dict)


def checked_configuration(inspection: Inspection, kind: str, name: str) -> CheckedConfiguration:
    """No name means the default."""
    listed = (
        each for each in inspection.run_configurations.get(kind, ()) if name.lower() in ("", each["name"].lower())
    )
    return CheckedConfiguration(**next(listed, {}))


def values_that_run(file: DefinitionFile, inspection: Inspection, run_configuration: str = "") -> dict[str, str]:
    """What each of its parameters gets from a launch that leaves it out: a variable of its name, or its default."""
    variables = checked_configuration(inspection, file.kind, run_configuration).values
    return {each["name"]: variables.get(each["name"], each["default"]) for each in file.parameters}


def names_on_offer(
    found: Mapping[str, list[dict[str, Any]]], project: Project, before: Inspection
) -> dict[str, list[str]]:
    """The built-in `local` never stands in for one that had settings, and was renamed or deleted."""

    def is_offered(kind: str, each: CheckedConfiguration) -> bool:
        had_settings = checked_configuration(before, kind, "local").has_settings
        return not each.is_built_in or not (had_settings or absence_of(project, kind, "local"))

    return {
        kind: [each["name"] for each in listed if is_offered(kind, CheckedConfiguration(**each))]
        for kind, listed in found.items()
    }


def absence_of(project: Project, kind: str, name: str) -> str:
    """Empty if the project has it, or if a variable names it."""
    names = project.run_configurations.get(kind, ["local"])
    if not name or "${" in name or "%%" in name or name.lower() in map(str.lower, names):
        return ""
    return f"The project has no {kind} run configuration named '{name}'. It has: {', '.join(names) or 'none'}"
