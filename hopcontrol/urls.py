from django.urls import include, path

from jobs.api.metrics import MetricsView

urlpatterns = [
    path("metrics", MetricsView.as_view(), name="metrics"),
    path("api/", include("jobs.api.urls")),
    path("hop/", include("hopapi.urls")),
    path("", include("jobs.pages.urls")),
]

handler403 = "jobs.pages.replies.forbidden"
handler404 = "jobs.pages.replies.not_found"
