"""What lies under /drafts/ID/."""

from django.urls import path

from jobs.drafts.editing import redo, undo
from jobs.pages.editor import data, forms, general, page, saving, testing

urlpatterns = [
    path("outline/", page.outline, name="draft-outline"),
    path("findings/", page.findings, name="draft-findings"),
    path("save/", saving.save, name="draft-save"),
    path("take-in/", saving.take_in, name="draft-take-in"),
    path("discard/", saving.discard, name="draft-discard"),
    path("form/", forms.form, name="draft-form"),
    path("form/offers/", forms.offers, name="draft-form-offers"),
    path("form/rows/", forms.rows, name="draft-form-rows"),
    path("edit/", page.edit, name="draft-edit"),
    path("palette/", general.palette, name="draft-palette"),
    path("clipboard/", general.clipboard, name="draft-clipboard"),
    path("settings/<slug:subject>/", general.settings, name="draft-settings"),
    path("undo/", page.travel, {"step": undo}, name="draft-undo"),
    path("redo/", page.travel, {"step": redo}, name="draft-redo"),
    path("stream-fields/", data.fields, name="draft-fields"),
    path("stream-fields/database/", data.fields_from_database, name="draft-fields-from-database"),
    path("run/", data.run, name="draft-run"),
    path("preview/", data.preview, name="draft-preview"),
    path("job/", data.job, name="draft-job"),
    path("data-sets/", testing.make_data_set, name="draft-data-set"),
    path("tests/", testing.unit_tests, name="draft-tests"),
    path("tests/set/", testing.set_on_step, name="draft-test-set"),
    path("tests/clear/", testing.clear_on_step, name="draft-test-clear"),
    path("tests/run/", testing.run_test, name="draft-test-run"),
]
