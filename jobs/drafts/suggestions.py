"""What a step's form offers from its project. The inspector finds it, confined as the project's jobs are."""

import hashlib
import pickle
from dataclasses import replace

from django.core.cache import cache

from engine.definitions.options import MASK
from engine.definitions.parsing import parse_definition
from jobs import limits
from jobs.drafts.details import specify_draft
from jobs.errors import Refused
from jobs.models import Draft, Inspection
from jobs.projects.file_details import Facts
from jobs.projects.inspection import ask

# A job may write a file at any time, and the picker should soon have it.
_REMEMBERED_SECONDS = 30
_DATES = ("yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "yyyyMMdd", "dd/MM/yyyy", "MM/dd/yyyy")
_COMMON = {
    MASK: [*_DATES, "0", "0.00", "0.##", "#,##0", "#,##0.00", "00000"],
    "encoding": ["UTF-8", "ISO-8859-1", "ISO-8859-15", "windows-1252", "US-ASCII", "UTF-16LE", "UTF-16BE"],
}


def offers_for(draft: Draft) -> dict[str, list[str]]:
    """Names by their sort: "variable", a metadata key, or what else an option `offers` or `refers_to`."""
    specification = replace(specify_draft(draft), file="", definition=b"")
    key = hashlib.sha256(pickle.dumps(("offers", specification, Inspection.of(draft.project).fingerprint))).hexdigest()
    if not (found := cache.get(key)):
        found = ask(specification, "offers", [], "Listing the project's files", limits.FILE_SECONDS)
        cache.set(key, found, _REMEMBERED_SECONDS)
    own = [each.name for each in parse_definition(bytes(draft.content)).properties.parameters]
    variables = dict.fromkeys([*own, "PROJECT_HOME", "Internal.Entry.Current.Folder", *found.get("variable", ())])
    configurations = found.get("pipeline-run-configuration", []) + found.get("workflow-run-configuration", [])
    return found | _COMMON | {"variable": list(variables), "run-configuration": sorted({"local", *configurations})}


def rows_for(draft: Draft, step: str, path: str) -> Facts:
    told = ask(specify_draft(draft), "rows", [step, path], "Getting the fields", limits.FILE_SECONDS)
    if "failure" in told:
        raise Refused(told["failure"])
    return told
