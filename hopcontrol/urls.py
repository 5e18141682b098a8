from django.urls import include, path

urlpatterns = [
    path("api/", include("jobs.api.urls")),
    path("hop/", include("hopapi.urls")),
    path("", include("jobs.pages.urls")),
]

handler403 = "jobs.pages.replies.forbidden"
handler404 = "jobs.pages.replies.not_found"
