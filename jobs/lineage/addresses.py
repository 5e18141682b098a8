from urllib.parse import urlencode

from django.urls import reverse


def address_of(project_id: int, dataset: str, column: str = "") -> str:
    """Of the page with the lineage of a dataset, or of one of its columns."""
    query = {"project": project_id, "dataset": dataset} | ({"column": column} if column else {})
    return f"{reverse('lineage')}?{urlencode(query)}"
