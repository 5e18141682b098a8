"""Signing in and out."""

from typing import Any

from django import forms
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpResponse

from jobs.access.audit import record
from jobs.access.credentials import address_of
from jobs.access.passwords import user_with_password
from jobs.errors import Overloaded


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if not self.errors and self.request:
            try:
                self.user_cache = user_with_password(**self.cleaned_data, address=address_of(self.request))
            except Overloaded as refusal:
                raise forms.ValidationError(str(refusal), code="locked") from None
            if self.user_cache is None:
                raise forms.ValidationError("The username or password is wrong.")
        return self.cleaned_data


class LoginView(views.LoginView):
    template_name = "login.html"
    form_class = LoginForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        record(form.get_user(), "login", detail=f"From {address_of(self.request)}")
        return super().form_valid(form)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "locked"):
            response.status_code = Overloaded.status
        return response
