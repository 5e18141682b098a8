"""The page of the audit trail."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobs import limits
from jobs.access.audit import find_entries
from jobs.access.guards import SignedInRequest, requires
from jobs.models import Role
from jobs.pages.paging import page_of
from jobs.pages.replies import validated


class AuditFilter(forms.Form):
    username = forms.CharField(label="User", required=False)
    action = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "job.cancel"}))


@requires(Role.ADMIN)
@require_safe
def audit(request: SignedInRequest) -> HttpResponse:
    form = AuditFilter(request.GET)
    page = page_of(find_entries(**validated(form)), request.GET, limits.PAGE_SIZE)
    return render(request, "audit.html", {"filter": form, "page": page})
