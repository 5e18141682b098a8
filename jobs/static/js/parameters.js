// Another run configuration may give the parameters other values. Those that the user has not changed follow it.

function followRunConfiguration(select) {
  const parameters = select.form.querySelector("[data-values]");
  const values = new Map(JSON.parse(parameters.dataset.values)[select.value]);
  for (const pair of parameters.querySelectorAll(".pair")) {
    const name = pair.querySelector("input").value;
    const field = pair.querySelector("textarea");
    if (values.has(name) && field.value === field.defaultValue) field.value = field.defaultValue = values.get(name);
  }
}

document.addEventListener("change", ({ target }) => target.name === "run_configuration" && followRunConfiguration(target));
