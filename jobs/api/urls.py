from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from jobs.api import access

app_name = "api"

router = SimpleRouter()
router.register("audit", access.AuditViewSet, basename="audit")
router.register("tokens", access.TokenViewSet, basename="token")
router.register("users", access.UserViewSet, basename="user")

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path(
        "docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api_reference.html"),
        name="docs",
    ),
    *router.urls,
]
