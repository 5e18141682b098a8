// What becomes of a form that is sent, or a button that acts: it acts once, and shows what the service refuses.

import { notify, refusalIn } from "./notices.js";

// Longer than a double tap.
const SAME_INTENT_MS = 600;
const ACTING = "button[hx-post], [hx-post] button:not([type])";
// The latest request. Sent again before `until`, or after it got no answer, it has the same key.
let intent = {};
// The service's question that the user has just said yes to.
let answer = null;

function identify({ detail: { verb, path, formData, headers } }) {
  if (verb !== "post") return;
  const request = `${path} ${new URLSearchParams(formData)}`;
  if (request !== intent.request || Date.now() > intent.until) {
    intent = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  intent.until = Infinity;
  headers["Idempotency-Key"] = intent.key;
  if (answer) headers.Confirmed = answer;
  answer = null;
}

function begin({ target, detail }) {
  if (detail.requestConfig.verb !== "post") return;
  target.ariaBusy = "true";
  clearErrors(target);
}

function end({ target, detail: { xhr, requestConfig } }) {
  if (requestConfig.verb !== "post") return;
  if (xhr.status && xhr.status < 500) intent.until = Date.now() + SAME_INTENT_MS;
  // A page that is being left stays busy.
  if (!xhr.getResponseHeader("HX-Redirect")) target.ariaBusy = null;
}

async function showRefusal({ target, detail: { xhr } }) {
  const headers = { "Content-Type": xhr.getResponseHeader("Content-Type") };
  const refusal = await refusalIn(new Response(xhr.responseText, { status: xhr.status, headers }));
  if (refusal.answer) ask(target, refusal);
  else if (refusal.errors && target.querySelector("[data-field]")) showErrors(target, refusal.errors);
  else notify(refusal.detail, "error");
}

function ask(control, question) {
  if (!confirm(question.detail)) return;
  answer = question.answer;
  htmx.trigger(control, control.matches("form") ? "submit" : "click");
}

function showErrors(form, errors) {
  for (const [name, textContent] of Object.entries(errors)) {
    const field = form.querySelector(`[data-field="${CSS.escape(name)}"]`);
    const className = field ? "refusal error" : "refusal callout failed";
    const message = Object.assign(document.createElement("p"), { className, textContent, role: "alert" });
    if (field) field.append(message);
    else (form.querySelector(".body") ?? form).prepend(message);
    field?.querySelector(":scope > :is(input, select, textarea)")?.setAttribute("aria-invalid", "true");
    unfold(message);
  }
  form.querySelector(".refusal").scrollIntoView({ block: "nearest" });
}

function clearErrors(within) {
  within?.querySelectorAll(".refusal").forEach((message) => message.remove());
  within?.querySelectorAll("[aria-invalid]").forEach((control) => (control.ariaInvalid = null));
}

function unfold(element) {
  element.closest("details")?.setAttribute("open", "");
}

// The second click of a double click may land on another button, or on the next page.
function screenClick(event) {
  if (event.target.closest(ACTING)) {
    if (event.detail > 1) swallow(event);
  } else if (intent.until < Infinity) {
    intent = {};
  }
}

function screenKey(event) {
  if (event.repeat && event.key === "Enter" && !event.shiftKey && event.target.closest("[hx-post]")) swallow(event);
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("htmx:confirm", (event) => event.target.ariaBusy && event.preventDefault());
document.addEventListener("htmx:configRequest", identify);
document.addEventListener("htmx:beforeSend", begin);
document.addEventListener("htmx:afterRequest", end);
document.addEventListener("htmx:responseError", showRefusal);
document.addEventListener("input", ({ target }) => clearErrors(target.closest("[data-field]")));
// The browser says nothing of a field that it cannot show.
document.addEventListener("invalid", ({ target }) => unfold(target), true);

document.addEventListener("click", screenClick, true);
document.addEventListener("keydown", screenKey, true);
