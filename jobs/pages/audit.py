"""The page of the audit trail."""

import re

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs import limits
from jobs.access.audit import find_entries, recorded_actions
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role
from jobs.pages.paging import page_of
from jobs.pages.replies import validated

_BETWEEN_CHANGES = re.compile(r"; (?=[\w.-]+: )")


class AuditFilter(forms.Form):
    username = forms.CharField(label="User", required=False)
    action = forms.CharField(
        required=False, widget=forms.TextInput({"placeholder": "job, or cancel", "list": "actions"})
    )


@requires(Role.ADMIN)
@require_safe
def audit(request: SignedInRequest) -> HttpResponse:
    form = AuditFilter(request.GET)
    page = page_of(find_entries(**validated(form)), request.GET, limits.PAGE_SIZE)
    entries = [(entry, _BETWEEN_CHANGES.split(entry.detail)) for entry in page.rows]
    shown = {"filter": form, "actions": recorded_actions(), "page": page, "entries": entries}
    return render(request, "audit.html", shown)
