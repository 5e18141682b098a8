// A browser gives a half-typed date or number as empty, which the service would take for none.
// This gives it a value that the service refuses by the field's name.

export function markUnreadable(within, values) {
  for (const input of within.querySelectorAll("input")) if (input.validity.badInput) values.set(input.name, "incomplete");
  return values;
}

document.addEventListener("htmx:configRequest", ({ target, detail }) => markUnreadable(target, detail.formData));
