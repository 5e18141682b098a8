"""Where the pages of datasets and files are."""

from urllib.parse import urlencode

from django.urls import reverse


def address_of(project_id: int, dataset: str, column: str = "") -> str:
    """Of the page with the lineage of a dataset, or of one of its columns."""
    query = {"project": project_id, "dataset": dataset} | ({"column": column} if column else {})
    return f"{reverse('lineage')}?{urlencode(query)}"


def address_of_file(project_id: int, path: str, step: str = "") -> str:
    """Blank for a file that is not in the project's home, which has no page."""
    if not path or path.startswith(("/", "$")) or "://" in path:
        return ""
    return reverse("file", args=[project_id, path]) + (f"?{urlencode({'step': step})}" if step else "")
