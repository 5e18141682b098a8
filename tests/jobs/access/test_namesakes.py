import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection

from hopapi.password_file import import_users
from jobs.access.passwords import user_with_password
from jobs.access.users import add_user
from jobs.errors import Refused
from tests.jobs.access.fixtures import PASSWORD


@pytest.mark.parametrize(("first", "second"), [("vera", "Vera"), ("jörg", "JÖRG"), ("vera", "Ｖera")])
def test_a_name_that_differs_only_in_letter_case_is_refused(make_user, api, admin_client, first, second):
    make_user("viewer", first)
    values, refusal = {"username": second, "password": PASSWORD, "role": "viewer"}, f"called {first} already exists"
    assert refusal in api.post("/api/users/", values).json()["username"][0]
    assert refusal in admin_client.post("/users/", values, headers={"HX-Request": "true"}).json()["errors"]["username"]
    assert refusal in next(import_users(f"{second}: secret,default", "viewer")).refusal
    assert User.objects.count() == 2


def test_of_requests_that_race_one_adds_the_user(transactional_db, admin_user):
    names = ["vera", "Vera", "VERA", "vera"]
    together = threading.Barrier(len(names))

    def add(name):
        connection.ensure_connection()
        together.wait()
        try:
            return add_user(name, PASSWORD, "viewer", by=admin_user)
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        assert len([user for user in pool.map(add, names) if user]) == 1


def test_stored_users_that_differ_only_in_letter_case_both_go_on(api):
    for name in ("vera", "Vera"):
        user = User.objects.create_user(name, password=PASSWORD)
        assert api.patch(f"/api/users/{user.pk}/", {"username": name, "role": "operator"}).status_code == 200
        assert user_with_password(name, PASSWORD, "here") == user
