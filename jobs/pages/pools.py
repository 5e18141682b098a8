"""Pools and projects' limits, on the page of workers."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from jobs import limits
from jobs.access.guards import SignedInRequest, requires
from jobs.access.intents import key_of
from jobs.access.rights import Rights
from jobs.models import Pool, Project, Role
from jobs.pages.replies import done, go_to, validated
from jobs.pages.widgets import version_field
from jobs.queue import pools
from jobs.queue.uses import Uses


class NewPoolForm(forms.Form):
    name = forms.CharField(max_length=limits.POOL_NAME_CHARACTERS)
    slots = forms.IntegerField(initial=1, min_value=0, max_value=limits.PARALLEL_JOBS)


class SlotsForm(forms.Form):
    slots = forms.IntegerField()
    version = version_field()


class ProjectLimitForm(forms.Form):
    max_parallel = forms.IntegerField(label="Max in parallel", required=False)
    version = version_field()


def pools_context(rights: Rights) -> dict[str, Any]:
    uses, projects = Uses(rights), list(rights.rows(Project))
    return {
        "pools": [(pool, uses.of(pool), pools.pool_values(pool).version) for pool in pools.pools_seen(rights)],
        "projects": [(each, uses.of(each), pools.project_limit_values(each).version) for each in projects],
        "projects_are_limited": any(each.limit is not None for each in projects),
        "pool_form": NewPoolForm(auto_id="pool-%s"),
    }


@requires(Role.OPERATOR)
@require_POST
def add_pool(request: SignedInRequest) -> HttpResponse:
    pool = pools.create_pool(**validated(NewPoolForm(request.POST)), by=request.user, key=key_of(request))
    return go_to(request, reverse("workers"), f"Added the pool {pool}")


@requires(Role.OPERATOR)
@require_POST
def change_pool(request: SignedInRequest, pool_id: int) -> HttpResponse:
    asked = validated(SlotsForm(request.POST))
    pool = pools.change_pool(request.rights.get(Pool, pk=pool_id), **asked, by=request.user)
    return done(f"The pool {pool} has {pool.slots} slot{pluralize(pool.slots)}")


@requires(Role.OPERATOR)
@require_POST
def delete_pool(request: SignedInRequest, pool_id: int) -> HttpResponse:
    pool = request.rights.get(Pool, pk=pool_id)
    pools.delete_pool(pool, by=request.user)
    return done(f"Deleted the pool {pool}")


@requires(Role.ADMIN)
@require_POST
def limit_project(request: SignedInRequest, project_id: int) -> HttpResponse:
    project, asked = request.rights.get(Project, pk=project_id), validated(ProjectLimitForm(request.POST))
    pools.set_project_limit(project, asked["max_parallel"], by=request.user, version=asked["version"])
    return done(f"{project} has no limit" if project.limit is None else f"The limit of {project} is {project.limit}")
