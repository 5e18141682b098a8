// Tells the user what became of a request.

const SHOWN_MS = 4000;
const ERROR_SHOWN_MS = 10000;
const notices = document.getElementById("notices");

function fade(notice) {
  setTimeout(() => notice.remove(), notice.matches(".error") ? ERROR_SHOWN_MS : SHOWN_MS);
}

export function notify(text, kind = "") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${kind}`, textContent: text });
  notices.append(notice);
  fade(notice);
}

export async function notifyOfFailure(response) {
  const isJson = response.headers.get("Content-Type") === "application/json";
  notify(isJson ? (await response.json()).detail : `The service answered with error ${response.status}.`, "error");
}

[...notices.children].forEach(fade);

document.addEventListener("done", ({ detail }) => notify(detail.notice));
document.addEventListener("htmx:sendError", () => notify("The service is not answering.", "error"));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const headers = { "Content-Type": xhr.getResponseHeader("Content-Type") };
  notifyOfFailure(new Response(xhr.responseText, { status: xhr.status, headers }));
});
