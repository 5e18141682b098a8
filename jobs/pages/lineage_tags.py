"""Tags for the pages that show lineage. Every template has them."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.html import format_html

from jobs import limits
from jobs.lineage.addresses import address_of, address_of_file
from jobs.models import Job

register = template.Library()
register.simple_tag(address_of, name="lineage_url")


@register.simple_tag
def file_link(project_id: int, path: str, step: str = "") -> str:
    address = address_of_file(project_id, path, step)
    file = format_html('<a href="{}">{}</a>', address, path) if address else path
    return format_html('{} <span class="muted">{}</span>', file, step) if step else file


@register.simple_tag
def datasets_of(job: Job) -> dict[str, Any]:
    """The written ones first."""
    rows = list(job.datasets.order_by("-writes", "number")[: limits.PAGE_SIZE + 1])
    return {"rows": rows[: limits.PAGE_SIZE], "has_more": len(rows) > limits.PAGE_SIZE}


@register.filter
def entry(mapping: Mapping[Any, Any], key: object) -> Any:
    return mapping[key]
