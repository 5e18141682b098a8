from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path

from jobs.pages import (
    account,
    actions,
    audit,
    details,
    file,
    file_list,
    home,
    lineage,
    log,
    login,
    preferences,
    project_settings,
    projects,
    schedule_list,
    schedules,
    tasks,
    users,
    workers,
)
from jobs.projects.webhooks import receive_push

# Django's <path:> takes no line break, and a file with one in its name would break each page that links to it.
_FILE = r"(?P<path>[\s\S]+)"

_job = [
    path("", details.details, name="job"),
    path("live/", details.details, {"template": "job/live.html"}, name="job-live"),
    path("settings/", details.step_settings, name="job-step-settings"),
    path("sniff/", details.sniff, name="job-sniff"),
    path("log/lines/", log.lines, name="job-log-lines"),
    path("log/matches/", log.matches, name="job-log-matches"),
    path("relaunch/", actions.relaunch, name="job-relaunch"),
    path("cancel/", actions.cancel, name="job-cancel"),
    path("delete/", actions.delete, name="job-delete"),
    path("pause/", actions.set_paused, {"paused": True}, name="job-pause"),
    path("resume/", actions.set_paused, {"paused": False}, name="job-resume"),
]

_schedule = [
    path("", schedules.details, name="schedule"),
    path("live/", schedules.details, {"template": "schedules/live.html"}, name="schedule-live"),
    path("edit/", schedules.edit, name="schedule-edit"),
    path("preview/", schedules.timing_preview, name="schedule-preview"),
    path("enable/", schedules.set_enabled, {"enabled": True}, name="schedule-enable"),
    path("disable/", schedules.set_enabled, {"enabled": False}, name="schedule-disable"),
    path("run/", schedules.run, name="schedule-run"),
    path("delete/", schedules.delete, name="schedule-delete"),
]

_project = [
    path("", projects.project_page, name="project"),
    path("sync/", projects.sync, name="project-sync"),
    path("repository/", projects.edit_repository, name="project-repository"),
    path("webhook/", projects.webhook, name="project-webhook"),
    path("webhook/off/", projects.turn_webhook_off, name="project-webhook-off"),
    path("files/", file_list.project_files, name="project-files"),
    re_path(f"^files/{_FILE}/live/$", file.file_page, {"template": "file/live.html"}, name="file-live"),
    re_path(f"^files/{_FILE}/fields/$", file.ask_databases, name="file-fields"),
    re_path(f"^files/{_FILE}$", file.file_page, name="file"),
    path("push/", receive_push, name="project-push"),
    path("delete/", projects.delete, name="project-delete"),
    path("settings/", project_settings.edit_settings, name="project-settings"),
    path("connection/", project_settings.edit_connection, name="project-connection"),
    path("connection/test/", project_settings.test_connection, name="project-connection-test"),
    path("connection/delete/", project_settings.delete_connection, name="project-connection-delete"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("live/", home.live, name="home-live"),
    path("queue/", home.change_queue, name="queue"),
    path("files/", file_list.file_list, name="files"),
    path("files/<int:file_id>/launch/", actions.launch, name="launch"),
    path("jobs/bulk/", actions.bulk, name="jobs-bulk"),
    path("jobs/deleted/", home.deleted_jobs, name="jobs-deleted"),
    path("jobs/<int:job_id>/", include(_job)),
    path("schedules/live/", schedule_list.schedule_list, name="schedules-live"),
    path("schedules/new/", schedules.edit, name="schedule-new"),
    path("schedules/preview/", schedules.timing_preview, name="schedule-preview"),
    path("schedules/<int:schedule_id>/", include(_schedule)),
    path("projects/", projects.project_list, name="projects"),
    path("projects/new/", projects.add_project, name="project-add"),
    path("projects/<int:project_id>/", include(_project)),
    path("lineage/", lineage.lineage, name="lineage"),
    path("workers/", workers.workers, name="workers"),
    path("workers/homes/<slug:identity>/afresh/", workers.give_up_home, name="home-afresh"),
    path("tasks/", tasks.tasks, name="tasks"),
    path("tasks/<int:task_id>/run/", tasks.run_task, name="task-run"),
    path("settings/", preferences.preferences, name="preferences"),
    path("settings/receivers/", preferences.receivers, name="alert-receivers"),
    path("settings/receivers/test/", preferences.test_alerts, name="alert-test"),
    path("audit/", audit.audit, name="audit"),
    path("users/", users.user_list, name="users"),
    path("users/<int:user_id>/", users.edit_user, name="user"),
    path("users/<int:user_id>/delete/", users.delete_user, name="user-delete"),
    path("account/", account.account, name="account"),
    path("account/password/", account.change_password, name="account-password"),
    path("account/tokens/", account.create_token, name="token-create"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="token-revoke"),
    path("login/", login.LoginView.as_view(), name="login"),
    path("logout/", LogoutView.as_view(next_page="login"), name="logout"),
]
