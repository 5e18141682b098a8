"""What `hopcontrol check` says of a hopcontrol.yaml."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from engine.analysis.files import Verdict
from engine.definitions.parsing import KINDS
from engine.definitions.project import Project
from engine.definitions.run_configuration import find_run_configuration
from engine.errors import HopError
from engine.masking import MASK
from jobs.configuration.declaration import Declaration, declaration_in, nearest_to
from jobs.projects.configuration_file import BadConfiguration, Mistake, Place, parse, read_source

Finding = tuple[Place, str]


def check_configuration(folder: Path, project: Project | None) -> Verdict:
    """Without its project, which may not load, the run configurations are not looked for."""
    try:
        document = parse(read_source(folder))
        declaration = declaration_in(document, folder)
    except BadConfiguration as refusal:
        return Verdict([str(each) for each in refusal.mistakes])

    def by_line(findings: Iterator[Finding]) -> list[str]:
        return [str(each) for each in sorted({Mistake(document.line_of(place), text) for place, text in findings})]

    problems = by_line(_missing_run_configurations(declaration, project)) if project else []
    return Verdict(problems, by_line(_left_to_the_service(declaration)))


def _missing_run_configurations(declaration: Declaration, project: Project) -> Iterator[Finding]:
    for entry in declaration.schedules:
        name, kind = entry.values.get("run_configuration"), KINDS[PurePosixPath(entry.values["file"]).suffix.lower()]
        if name and "${" not in name:
            try:
                find_run_configuration(project.metadata, kind, name)
            except HopError as error:
                yield (*entry.place, "run_configuration"), str(error)


def _left_to_the_service(declaration: Declaration) -> Iterator[Finding]:
    sections = {"after": ("schedule", declaration.schedules), "pools": ("pool", declaration.pools)}
    for key, (noun, entries) in sections.items():
        own = {each.name for each in entries}
        for entry in declaration.schedules:
            for name in set(entry.values.get(key, ())) - own:
                nearest = nearest_to(name, own - {entry.name})
                advice = f". Did you mean '{nearest}'?" if nearest else ""
                text = f"The {noun} '{name}' is not in this file, so the service must have it{advice}"
                yield (*entry.place, key), text
    for entry in declaration.schedules:
        for name, value in entry.values.get("parameters", {}).items():
            if MASK in value:
                yield (*entry.place, "parameters", name), f"{name} is masked, so the service must have its value"
