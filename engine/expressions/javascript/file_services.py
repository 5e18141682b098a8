"""What Hop's file functions do for a script. As in Hop, most of them say nothing about a file that is missing."""

import os
from collections.abc import Callable
from typing import Any

from engine.expressions.javascript.v8 import Services
from engine.locations import Location
from engine.locations.view import file_view
from engine.values.encodings import decode, encode

CHANGING_FILES = ("createFolder", "deleteFile", "touch", "appendToFile", "copyFile", "moveFile")


def file_services(locate: Callable[[str], Location]) -> Services:
    def on_file(work: Callable[..., Any]) -> Callable[..., Any]:
        return lambda name, *rest: work(locate(name), *rest)

    def transfer(how: str) -> Callable[[str, str, bool], None]:
        def service(source_name: str, target_name: str, overwrites: bool) -> None:
            source, target = locate(source_name), locate(target_name)
            if _is_file(source) and (overwrites or not target.exists()):
                target.parent.make_folders()
                getattr(source, how)(target)

        return service

    return {
        "exists": on_file(lambda file: file.exists()),
        "fileName": on_file(lambda file: {"name": file.name, "path": str(file), "parent": file.parent.uri}),
        "fileExists": on_file(_is_file),
        "isFile": on_file(_is_file),
        "isFolder": on_file(lambda file: file.is_folder()),
        "getFileSize": on_file(lambda file: file.size() if _is_file(file) else 0),
        "getShortFilename": on_file(lambda file: file.name if file.exists() else None),
        "getFileExtension": on_file(lambda file: os.path.splitext(file.name)[1][1:] if file.exists() else None),
        "getParentFoldername": on_file(lambda file: str(file.parent) if file.exists() else None),
        "modified": on_file(lambda file: file.modified_ms() if file.exists() else None),
        "loadFileContent": on_file(lambda file, encoding: decode(file.read_bytes(), encoding)),
        "scriptFile": on_file(lambda file: file.read_bytes().decode("utf-8-sig")),
        "createFolder": on_file(lambda file: file.make_folders()),
        "deleteFile": on_file(lambda file: file.delete() if _is_file(file) else None),
        "touch": on_file(_touch),
        "appendToFile": on_file(_append),
        "copyFile": transfer("copy_to"),
        "moveFile": transfer("move_to"),
    }


def _is_file(location: Location) -> bool:
    return location.exists() and not location.is_folder()


def _touch(file: Location) -> None:
    if file.local_path:
        file_view().put_on_disk(file.local_path)
        file.local_path.touch()
    else:
        _append(file, "")


def _append(file: Location, text: str) -> None:
    """Hop writes one byte for each letter. A text that those cannot hold is written as UTF-8 instead of garbled."""
    content = encode(text, "ISO-8859-1" if max(text, default="") <= "\xff" else "UTF-8")
    with file.open("ab") as stream:
        stream.write(content)
