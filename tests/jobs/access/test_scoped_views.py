"""A view takes the rows of a project from its caller's Rights, and never from the model itself."""

import ast

from django.apps import apps

from tests.jobs.service import ROOT

VIEWS = ("jobs/api", "jobs/pages", "hopapi/servlets")
# Every other model's rows belong to a project.
SHARED = {"ApiToken", "LoginFailure", "NamedReceiver", "Pool", "Preferences", "Queue", "TaskOutcome", "Watch", "Worker"}
MANAGERS = {"objects", "with_branches", "_default_manager", "_base_manager"}
# They need a role in all projects.
EXCUSED = {"jobs/api/alerts.py"}


def unscoped_lookups(source):
    models = {each.__name__ for each in apps.get_models() if each._meta.app_label in ("jobs", "hopapi")} - SHARED
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}

    def is_scoped(node):
        """As `Job.objects.none()`, or within the first argument of `rights.rows` or `rights.get`."""
        while isinstance(parent := parents[node], ast.Attribute | ast.Call):
            if getattr(parent, "attr", "") == "none":
                return True
            if isinstance(parent, ast.Call) and parent.func is not node:
                called = ast.unparse(parent.func)
                return "rights" in called and called.endswith((".rows", ".get"))
            node = parent
        return False

    def is_lookup(parent):
        shortcut = isinstance(parent, ast.Call) and ast.unparse(parent.func).endswith("_or_404")
        return shortcut or (getattr(parent, "attr", "") in MANAGERS and not is_scoped(parent))

    named = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in models)
    return sorted(node.lineno for node in named if is_lookup(parents[node]))


def test_no_view_looks_up_a_projects_rows_by_itself():
    files = (file for folder in VIEWS for file in (ROOT / folder).glob("*.py"))
    found = {str(file.relative_to(ROOT)): unscoped_lookups(file.read_text()) for file in files}
    assert {name: lines for name, lines in found.items() if lines and name not in EXCUSED} == {}
    assert all(found[name] for name in EXCUSED)


def test_an_unscoped_lookup_is_noticed():
    source = """
Job.objects.filter(pk=1)
get_object_or_404(Schedule, pk=1)
get_object_or_404(Job.objects.defer("parameters"), pk=1)
request.rights.get(Job.objects.defer("parameters"), pk=1)
rights_of(request).rows(Project.with_branches.all())
queryset = Job.objects.none()
Worker.objects.all()
"""
    assert unscoped_lookups(source) == [2, 3, 4]
