"""What lies under /drafts/ID/."""

from django.urls import path

from jobs.drafts.editing import redo, undo
from jobs.pages.editor import page

urlpatterns = [
    path("outline/", page.outline, name="draft-outline"),
    path("findings/", page.findings, name="draft-findings"),
    path("edit/", page.edit, name="draft-edit"),
    path("undo/", page.travel, {"step": undo}, name="draft-undo"),
    path("redo/", page.travel, {"step": redo}, name="draft-redo"),
]
