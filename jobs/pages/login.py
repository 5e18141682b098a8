"""Signing in and out."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from jobs.access.credentials import address_of
from jobs.access.passwords import user_with_password
from jobs.access.sessions import sign_in
from jobs.access.signed_out import to_sign_in
from jobs.errors import Overloaded
from jobs.pages.replies import stale_form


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

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # They may have signed in again in another window.
        if request.user.is_authenticated:
            return HttpResponseRedirect(self.get_success_url())
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(offers_sign_on=bool(settings.OIDC_ISSUER), **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        sign_in(self.request, form.get_user())
        return HttpResponseRedirect(self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "locked"):
            response.status_code = Overloaded.status
        return response


def stale_page(request: HttpRequest, reason: str = "") -> HttpResponse:
    """For a wrong CSRF token. Signing in changes the token of every window, and a cleared browser has none."""
    is_sign_in = request.path == settings.LOGIN_URL
    if is_sign_in and request.user.is_authenticated:
        return HttpResponseRedirect(request.get_full_path())
    if not is_sign_in and not request.user.is_authenticated:
        return to_sign_in(request)
    return stale_form(request, reason)
