"""Tells whether the workflows still lead to all that a checkpoint holds. Where one does not, work would be repeated."""

from collections.abc import Iterator
from functools import cache, partial

from engine.definitions.options import is_yes
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.project import Project
from engine.definitions.workflow import ActionStep, WorkflowDefinition, WorkflowHop
from engine.errors import HopError
from engine.locations import locate
from engine.runtime.checkpoints.entries import Contents, Entry, Route, State

ALWAYS = "unconditional"


def file_of(definition: Definition, project: Project) -> str:
    """From the project's home, which is elsewhere on another machine."""
    return definition.uri.removeprefix(_home_of(project))


def nature_of(step: ActionStep) -> str:
    return f"of the type {step.type.upper()}" + (" for each row" if is_yes(step.source.get("exec_per_row")) else "")


def kind_of(hop: WorkflowHop) -> str:
    return ALWAYS if hop.unconditional else "success" if hop.on_success else "failure"


def misfit(contents: Contents, project: Project) -> str:
    """Why the project's files do not fit, or empty."""
    load = cache(partial(_load, project))
    routes = dict.fromkeys(route._replace(source_place="", source_attempt=0) for route in _needed_routes(contents))
    try:
        for route in routes:
            if change := _change_to(route, load(route.file)):
                return f"{_shown(route.file, project)} has changed: {change}"
    except HopError as error:
        return str(error)
    return ""


def _needed_routes(contents: Contents) -> Iterator[Route]:
    """Those that lead to a settled entry, in the order of their first use."""
    reached: dict[str, Entry] = {}
    for place, entry in contents.entries.items():
        around = contents.enclosing(place)
        is_entered = not around or (around in reached and reached[around].state != State.SETTLED)
        if is_entered and _is_reached(entry.route, reached):
            reached[place] = entry
    needed = {place for place, entry in reached.items() if entry.state == State.SETTLED}
    for place, entry in reversed(reached.items()):
        if place in needed:
            needed |= {contents.enclosing(place), entry.route.source_place if entry.route else ""}
    return (entry.route for place, entry in reached.items() if place in needed and entry.route)


def _is_reached(route: Route | None, reached: dict[str, Entry]) -> bool:
    """What a result chose is left behind once its action runs again."""
    if not (route and route.source):
        return True
    if not (source := reached.get(route.source_place)):
        return False
    return route.hop == ALWAYS or (source.state != State.BLAMED and source.attempt == route.source_attempt)


def _change_to(route: Route, definition: Definition) -> str:
    if not isinstance(definition, WorkflowDefinition):
        is_there = any(step.name.lower() == route.step.lower() for step in definition.transforms)
        return "" if is_there else f"the transform '{route.step}' has started runs, and is gone or renamed"
    step = definition.action(route.step)
    if not step:
        return f"the action '{route.step}' has run, and is gone or renamed"
    if nature_of(step) != route.nature:
        return f"the action '{route.step}' has run as one {route.nature}, and is now one {nature_of(step)}"
    source = definition.action(route.source) if route.source else None
    if source and not any(to is step and kind_of(hop) == route.hop for hop, to in definition.hops_from(source)):
        return f"the action '{route.step}' has run, and the {route.hop} hop that led there from '{source.name}' is gone"
    return ""


def _load(project: Project, file: str) -> Definition:
    location = locate(_uri_of(file, project))
    return parse_definition(project.source.read(location), location.uri)


def _shown(file: str, project: Project) -> str:
    return project.dataset_named(str(locate(_uri_of(file, project)))).name


def _uri_of(file: str, project: Project) -> str:
    return file if ":/" in file else _home_of(project) + file


def _home_of(project: Project) -> str:
    return locate(project.variables["PROJECT_HOME"]).uri + "/"
