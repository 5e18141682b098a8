"""Makes and reads small trees of files."""

import zipfile


def make_tree(folder, files):
    """A name that ends in a slash is a folder."""
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_tree(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}


def make_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def fields(*declared):
    """The `<fields>` of a reader. Each is "name", "name:Type", "name:Type:mask" or a dict of tags."""
    tags = ("name", "type", "format")
    return {
        "field": [
            each if isinstance(each, dict) else dict(zip(tags, each.split(":", 2), strict=False)) for each in declared
        ]
    }


def result_names(outcome):
    return [file.location.name for file in outcome.result.files.values()]
