"""Form controls that Django does not have."""

from html import escape
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString

from jobs.models import Project, Role


class LongSelect(forms.Select):
    """For a thousand options: Django's own renders a template for each."""

    # Plain pairs, without the search for groups among them.
    choices: Any = ()

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        # A format_html for each would take a sixth of the Hop Jobs page's time.
        options = "".join(
            f'<option value="{escape(str(key))}"{" selected" * (str(key) in chosen)}>{escape(str(label))}</option>'
            for key, label in self.choices
        )
        attributes = flatatt({"name": name, **self.attrs, **(attrs or {})})
        return format_html("<select{}>{}</select>", attributes, SafeString(options))


class PairsWidget(forms.Widget):
    """Reads the rows of parts/pairs.html as (name, value)."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, str]]:
        return list(zip(data.getlist(f"{name}-name"), data.getlist(f"{name}-value"), strict=False))

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        # No rows means that all were removed.
        return False


class PairsField(forms.Field):
    """Names with text values, cleaned to a dict. Rows left blank are passed over."""

    widget = PairsWidget

    def prepare_value(self, value: Any) -> list[tuple[str, str]]:
        return list(value.items() if isinstance(value, dict) else value or ())

    def to_python(self, value: Any) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for spaced_name, text in value:
            name = spaced_name.strip()
            if text and not name:
                raise forms.ValidationError("A value has no name.")
            if name in pairs:
                raise forms.ValidationError(f"{name} is given twice.")
            if name:
                # A browser sends every line break as CR LF.
                pairs[name] = text.replace("\r\n", "\n")
        return pairs


class FurtherFields(forms.BaseForm):
    """For a form that folds away the fields which few need."""

    further: tuple[str, ...] = ()

    def further_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.further if name in self.fields]


def version_field() -> forms.CharField:
    """Holds the `Values.version` of what the form showed, so that saving it overwrites no later change."""
    return forms.CharField(required=False, widget=forms.HiddenInput)


def project_field(empty_label: str | None = None, **options: Any) -> forms.ModelChoiceField:
    """Its form gives it the projects that the user may choose."""
    return forms.ModelChoiceField(Project.objects.none(), empty_label=empty_label, **options)


def role_field() -> forms.TypedChoiceField:
    choices = [*Role.choices, ("", "None")]
    return forms.TypedChoiceField(label="Role in all projects", choices=choices, required=False, empty_value=None)


def password_field(label: str, *, autocomplete: str = "new-password", **options: Any) -> forms.CharField:
    return forms.CharField(
        label=label, strip=False, widget=forms.PasswordInput({"autocomplete": autocomplete}), **options
    )
