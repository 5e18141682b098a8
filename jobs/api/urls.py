from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

from jobs.api import (
    access,
    alerts,
    backfills,
    confinement,
    executions,
    export,
    files,
    grants,
    homes,
    jobs,
    lineage,
    logs,
    pools,
    preferences,
    projects,
    queue,
    receivers,
    schedules,
    tasks,
    timeline,
    troubles,
    written_files,
)

app_name = "api"

router = SimpleRouter()
router.register("jobs", jobs.JobViewSet, basename="job")
router.register("jobs/(?P<job_id>[0-9]{1,18})/executions", executions.ExecutionViewSet, basename="execution")
router.register("jobs/(?P<job_id>[0-9]{1,18})/datasets", lineage.JobDatasetViewSet, basename="job-dataset")
router.register("jobs/(?P<job_id>[0-9]{1,18})/files", written_files.WrittenFileViewSet, basename="job-file")
router.register("lineage/flows", lineage.FlowViewSet, basename="flow")
router.register("projects", projects.ProjectViewSet, basename="project")
router.register("schedules", schedules.ScheduleViewSet, basename="schedule")
router.register("projects/(?P<project_id>[0-9]{1,18})/connections", projects.ConnectionViewSet, basename="connection")
router.register("backfills", backfills.BackfillViewSet, basename="backfill")
router.register("workers", queue.WorkerViewSet, basename="worker")
router.register("pools", pools.PoolViewSet, basename="pool")
router.register("homes", homes.HomeViewSet, basename="home")
router.register("alerts", alerts.AlertViewSet, basename="alert")
router.register("receivers", receivers.ReceiverViewSet, basename="receiver")
router.register("troubles", troubles.TroubleViewSet, basename="trouble")
router.register("tasks", tasks.TaskViewSet, basename="task")
router.register("audit", access.AuditViewSet, basename="audit")
router.register("tokens", access.TokenViewSet, basename="token")
router.register("users", access.UserViewSet, basename="user")
router.register("groups", grants.GroupViewSet, basename="group")
router.register("grants", grants.GrantViewSet, basename="grant")

urlpatterns = [
    path("jobs/<int:job_id>/log/", logs.LogView.as_view(), name="job-log"),
    path("jobs/<int:job_id>/log/search/", logs.LogSearchView.as_view(), name="job-log-search"),
    path("jobs/<int:job_id>/files/<int:number>/download/", written_files.DownloadView.as_view(), name="job-download"),
    path("timeline/", timeline.TimelineView.as_view(), name="timeline"),
    path("lineage/search/", lineage.SearchView.as_view(), name="lineage-search"),
    path("lineage/dataset/", lineage.DatasetView.as_view(), name="lineage-dataset"),
    path("projects/<int:project_id>/files/<path:path>/fields/", files.FieldsView.as_view(), name="file-fields"),
    path("projects/<int:project_id>/files/<path:path>/", files.FileView.as_view(), name="file"),
    path("schedules/<int:schedule_id>/backfill/", backfills.ScheduleBackfillView.as_view(), name="schedule-backfill"),
    path("projects/<int:project_id>/export/", export.ExportView.as_view(), name="project-export"),
    path("queue/", queue.QueueView.as_view(), name="queue"),
    path("projects/<int:project_id>/confinement/", confinement.ConfinementView.as_view(), name="confinement"),
    path("preferences/", preferences.PreferencesView.as_view(), name="preferences"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path(
        "docs/", SpectacularSwaggerView.as_view(url_name="api:schema", template_name="api_reference.html"), name="docs"
    ),
    *router.urls,
]
