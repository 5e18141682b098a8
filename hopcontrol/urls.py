from django.urls import include, path

urlpatterns = [
    path("api/", include("jobs.api.urls")),
    path("", include("jobs.pages.urls")),
]
