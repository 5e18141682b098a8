from django.urls import URLPattern, path, re_path
from django.views.generic import RedirectView

from hopapi.servlets import executing, execution_info, registering, services, steering, watching
from hopapi.servlets.frame import View

app_name = "hop"


def _servlet(name: str, view: View, **arguments: str) -> URLPattern:
    """As in Hop, with or without a slash, and whatever follows that."""
    return re_path(rf"^{name}(?:/.*)?$", view, arguments, name=name)


def _for_both_kinds(name: str, view: View, **arguments: str) -> list[URLPattern]:
    return [
        _servlet(name.format(kind=kind, Kind=kind.capitalize()), view, kind=kind, **arguments)
        for kind in ("pipeline", "workflow")
    ]


urlpatterns = [
    path("", RedirectView.as_view(pattern_name="hop:status")),
    _servlet("status", watching.server_status),
    *_for_both_kinds("register{Kind}", registering.register_definition, failure="Request failed."),
    *_for_both_kinds("add{Kind}", registering.register_definition),
    _servlet("registerPackage", registering.register_package, failure="Request failed."),
    _servlet("addExport", registering.register_package, failure="Export failed."),
    _servlet("prepareExec", steering.prepare_exec),
    _servlet("startExec", steering.start_exec),
    _servlet("startPipeline", steering.start_pipeline),
    _servlet("startWorkflow", steering.start_workflow),
    _servlet("pausePipeline", steering.pause_pipeline),
    *_for_both_kinds("stop{Kind}", steering.stop),
    *_for_both_kinds("remove{Kind}", steering.remove),
    *_for_both_kinds("{kind}Status", watching.status),
    *_for_both_kinds("{kind}Image", watching.image),
    _servlet("sniffTransform", watching.sniff_transform),
    *_for_both_kinds("exec{Kind}", executing.execute),
    _servlet("registerExecInfo", execution_info.register_exec_info),
    _servlet("getExecInfo", execution_info.get_exec_info),
    _servlet("deleteExecInfo", execution_info.delete_exec_info),
    _servlet("webService", services.web_service),
    _servlet("asyncRun", services.async_run),
    _servlet("asyncStatus", services.async_status),
]
