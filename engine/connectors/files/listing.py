"""The file list of Hop's readers: names, wildcards, exclusions, subfolders and required files."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from itertools import zip_longest
from typing import Any

from engine.definitions.node import Node
from engine.definitions.option_writing import write_list
from engine.definitions.options import INPUT, options, read_options, tag
from engine.errors import HopError
from engine.locations import Location
from engine.runtime.description import Given
from engine.runtime.participant import Participant
from engine.values.datasets import Dataset
from engine.values.java_regex import compile_pattern

_LIST_PATHS = ("file", "files/file", "file/file", "file/files/file")
_ENTRY_TAGS = ("name", "filemask", "exclude_filemask", "file_required", "include_subfolders")

# One variable, escape, class, group or character of a regular expression, and how often it repeats.
_REGEX_PART = re.compile(r"(\$\{[^}]*\}|\\[pP]\{\w+\}|\\.|\[(?:\\.|[^]])*]|\(.*\)|.)([*+?]+|\{[\d,]+\}[+?]?)?")


class Kinds(Enum):
    ALL = "all_files"
    FILES = "only_files"
    FOLDERS = "only_folders"

    @classmethod
    def _missing_(cls, value: object) -> "Kinds":
        return cls.FILES

    def admits(self, location: Location) -> bool:
        return self is Kinds.ALL or location.is_folder() == (self is Kinds.FOLDERS)


@options
class ListEntry:
    """A file, or a folder with regular expressions for the names in it."""

    name: str = tag(default="", refers_to=INPUT, label="File or folder")
    wildcard: str = tag("filemask", default="", label="Wildcard (RegExp)")
    exclusion: str = tag("exclude_filemask", default="", label="Exclude wildcard")
    required: bool = tag("file_required", default=False)
    subfolders: bool = tag("include_subfolders", default=False, label="Include subfolders")

    shown_first = ("name", "wildcard", "required")


@options
class FileList:
    entries: list[ListEntry] = tag(factory=list, label="Selected files")

    def datasets(self, given: Given) -> list[Dataset]:
        return [matching(given, each.name, each.wildcard) for each in self.entries if given.text(each.name)]


def matching(given: Given, name: str, wildcard: str) -> Dataset:
    """The file, or with a regular expression the files in that folder, as `folder/sales_*.csv`."""
    pattern = _as_glob(given.text(wildcard))
    return given.file(f"{given.text(name).rstrip('/')}/{pattern}" if pattern else name)


def _as_glob(regex: str) -> str:
    """With `*` for all that may vary, so that it reads like the name of a writer's stamped files."""
    glob = ""
    for part, repeats in _REGEX_PART.findall(regex.removeprefix("^").removesuffix("$")):
        if part == "|":
            return "*"
        varies = repeats or part[0] in "[(" or (part[0] == "\\" and part[-1] == "}") or re.fullmatch(r"\\[^\W_]", part)
        glob += "*" if varies else part.removeprefix("\\")
    return re.sub(r"\*+", "*", glob)


def file_list(path: str = "file") -> Any:
    """Declares the option that holds a transform's FileList, in any of the shapes that Hop has saved it in.

    `path` is where today's Hop keeps the entries.
    """
    return tag(".", factory=FileList, parse=read_file_list, write=partial(write_file_list, path))


def read_file_list(transform: Node) -> FileList:
    entries = (entry for path in _LIST_PATHS for node in transform.all(path) for entry in _unpacked(node))
    return FileList(entries=[read_options(ListEntry, entry) for entry in entries])


def _unpacked(holder: Node) -> list[Node]:
    """Older versions put every entry into one <file>, repeating its tags."""
    rows = zip_longest(*map(holder.all, _ENTRY_TAGS))
    return [Node("file", children=list(filter(None, row))) for row in rows if row[0]]


def write_file_list(usual_path: str, files: FileList, transform: Node) -> None:
    path, *others = [path for path in _LIST_PATHS if any(map(_unpacked, transform.all(path)))] or [usual_path]
    for other in others:
        transform.put(other, [])
    holders = transform.all(path)
    if not (holders and (len(_unpacked(holders[0])) > 1 or path == "file" != usual_path)):
        write_list(ListEntry, files.entries, transform, path)
        return
    listed = Node(children=[entry for holder in holders for entry in _unpacked(holder)])
    write_list(ListEntry, files.entries, listed, "file")
    # A tag that one entry has, all need, since they are told apart by counting.
    names = [name for name in _ENTRY_TAGS if any(entry.first(name) for entry in listed.children)]
    tags = holders[0].children
    start = next(at for at, node in enumerate(tags) if node.name.lower() in _ENTRY_TAGS)
    after = [node for node in tags[start:] if node.name.lower() not in _ENTRY_TAGS]
    tags[start:] = [entry.reach(name) for entry in listed.children for name in names] + after
    transform.put(path, holders[:1])


@dataclass
class Found:
    files: list[Location] = field(default_factory=list)
    # Required entries that do not exist, or in which nothing matched.
    missing: list[Location] = field(default_factory=list)

    def complete(self) -> list[Location]:
        """The files. Raises HopError if a required one is missing."""
        if self.missing:
            missing = (each.resolved() for each in self.missing)
            causes = (f"{each} ({'no file matches' if each.exists() else 'not found'})" for each in missing)
            raise HopError(f"Required files are missing: {', '.join(causes)}")
        return self.files


def find_files(owner: Participant[Any], entries: Iterable[ListEntry], kinds: Kinds = Kinds.FILES) -> Found:
    found = Found()
    for entry in entries:
        if not owner.resolve(entry.name):
            continue
        location = owner.locate(entry.name)
        if location.is_folder():
            wanted = name_filter(owner.resolve(entry.wildcard), owner.resolve(entry.exclusion))
            named = (each for each in walk(location, entry.subfolders) if wanted(each.name))
            matches = [each for each in named if kinds.admits(each) and not _is_broken_link(each)]
            for match in matches:
                owner.log_file_name(match)
            # Hop sorts all that it has found so far, but only after a folder.
            found.files = sorted(found.files + matches, key=str)
        else:
            matches = [location] if location.exists() else []
            found.files += matches
        if entry.required and not matches:
            found.missing.append(location)
    return found


def _is_broken_link(location: Location) -> bool:
    return location.local_path is not None and not location.exists()


def name_filter(wildcard: str, exclusion: str = "") -> Callable[[str], bool]:
    """Whether a whole name matches the wildcard, if there is one, and not the exclusion."""
    wanted, unwanted = (compile_pattern(text) if text else None for text in (wildcard, exclusion))
    return lambda name: bool((not wanted or wanted.fullmatch(name)) and not (unwanted and unwanted.fullmatch(name)))


def walk(folder: Location, subfolders: bool = True, *, follow_links: bool = True) -> Iterator[Location]:
    """What is in a folder, each subfolder before its contents."""
    for child in folder.children():
        yield child
        if subfolders and child.is_folder() and (not child.is_link() or follow_links and not _leads_up(child)):
            yield from walk(child, follow_links=follow_links)


def _leads_up(link: Location) -> bool:
    path = link.local_path
    return path is not None and any(path.samefile(parent) for parent in path.parents)


def files_in(folder: Location, wanted: Callable[[str], bool], *, subfolders: bool) -> Iterator[Location]:
    """The files with a wanted name. Linked folders are left alone, since the caller may move or delete the files."""
    return (each for each in walk(folder, subfolders, follow_links=False) if wanted(each.name) and not each.is_folder())


def existing_file(location: Location) -> Location:
    if not location.exists():
        raise HopError(f"The file {location.resolved()} does not exist")
    if location.is_folder():
        raise HopError(f"{location} is a folder, not a file")
    return location


def is_locked(file: Location) -> bool:
    """Hop tries to rename the file. Outside Windows, only the rights on its folder can prevent that."""
    return file.exists() and not file.parent.is_writable()
