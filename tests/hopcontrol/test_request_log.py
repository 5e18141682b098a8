import pytest
from django.urls import include, path


def crash(request):
    raise ZeroDivisionError


urlpatterns = [path("crash/", crash), path("", include("hopcontrol.urls"))]


@pytest.mark.urls(__name__)
def test_a_crash_is_logged_and_an_error_status_that_a_view_chose_is_not(db, client, caplog):
    client.raise_request_exception = False
    assert [client.get(each).status_code for each in ("/healthz", "/crash/")] == [503, 500]
    assert [each.getMessage() for each in caplog.records] == ["Internal Server Error: /crash/"]
