"""Puts a project's files and settings into what a job's process is told."""

from jobs.errors import Refused
from jobs.homes.placing import rescue_folder
from jobs.models import Commit, Project, ProjectSettings
from jobs.process.connections import Connection
from jobs.process.specification import Parent, Specification
from jobs.projects.commits import check_out, find_commit
from jobs.projects.home import update_home
from jobs.projects.parents import named_parents, parents_of
from jobs.projects.whereabouts import refuse_unless_here

_PATHS_NAMED = 10


def specify_project(project: Project, commit_hash: str = "", *, to_run: bool = False) -> Specification:
    """Readies the home and the commit on this machine. Without a commit, it takes the one in service."""
    commit_hash = commit_hash or project.commit
    commit = find_commit(project, commit_hash) if commit_hash else None
    settings = ProjectSettings.of(project)
    parents = list(named_parents(project, commit, settings))
    if to_run:
        for each, its_commit in ((project, commit), *parents):
            refuse_unless_here(each)
            if its_commit and not its_commit.is_whole:
                raise Refused(
                    f"The commit {its_commit.hash[:10]} of '{each}' was stored without its submodules and its files in "
                    "Git LFS. Sync the project, and relaunch on the latest commit"
                )
    kept = update_home(project) if commit else []
    specification = specify_files(project, commit, settings)
    for parent, its_commit in parents:
        if its_commit:
            update_home(parent)
            specification.notes.append(f"The parent project '{parent}' is at commit {its_commit.hash[:10]}")
    if kept:
        more = f" and {len(kept) - _PATHS_NAMED} more" if len(kept) > _PATHS_NAMED else ""
        names = ", ".join(kept[:_PATHS_NAMED]) + more
        specification.notes.append(f"What jobs wrote is kept in place of the repository's new version of: {names}")
    if commit and (rescued := rescue_folder(project.home)).exists():
        specification.notes.append(f"Jobs wrote to two versions of a file during a sync. One of them is in {rescued}")
    return specification


def specify_files(project: Project, commit: Commit | None, settings: ProjectSettings) -> Specification:
    """Leaves the home's files as they are, so the commit may be one that is not in service yet."""
    if not project.folder:
        project.home.mkdir(parents=True, exist_ok=True)
    return Specification(
        home=project.home,
        project_name=project.name,
        pinned=check_out(commit) if commit else None,
        parents=[
            Parent(parent.name, parent.home, check_out(its_commit) if its_commit else None)
            for parent, its_commit in parents_of(project, commit, settings)
        ],
        environment_files=[f"${{PROJECT_HOME}}/{settings.environment_file}"] if settings.environment_file else [],
        variables=settings.variables,
        secrets=settings.secrets,
        connections={name: Connection(**fields) for name, fields in settings.connections.items()},
        path_prefixes=_path_prefixes(settings.path_prefixes, str(project.home)),
    )


def _path_prefixes(replacements: dict[str, str], home: str) -> list[tuple[str, str]]:
    """The longest first, as the first that fits is taken. A prefix such as /data must leave a home under it alone."""
    pairs = {home: home, **replacements} if replacements else {}
    return sorted(pairs.items(), key=lambda pair: -len(pair[0]))
