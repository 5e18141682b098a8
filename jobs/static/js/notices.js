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

// What the service said of a request that it refused: its `detail`, and perhaps `errors` by field or an `answer`.
export async function refusalIn(response) {
  const isJson = response.headers.get("Content-Type") === "application/json";
  return isJson ? response.json() : { detail: `The service answered with error ${response.status}.` };
}

export async function notifyOfFailure(response) {
  notify((await refusalIn(response)).detail, "error");
}

[...notices.children].forEach(fade);

document.addEventListener("done", ({ detail }) => notify(detail.notice));
document.addEventListener("htmx:sendError", () => notify("The service is not answering.", "error"));
