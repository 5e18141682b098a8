// How a page's scripts ask the service for anything. It is `fetch`, but an ended session leads to the sign-in page.

const pageHeaders = JSON.parse(document.body.getAttribute("hx-headers"));

export async function ask(address, options = {}) {
  const headers = { ...options.headers, ...pageHeaders, "HX-Request": "true", "HX-Current-URL": location.href };
  const response = await fetch(address, { ...options, headers });
  if (!response.headers.has("HX-Redirect")) return response;
  location.assign(response.headers.get("HX-Redirect"));
  // The page is being left, so its caller has nothing more to do.
  return new Promise(() => {});
}

export async function askForJson(address, query) {
  const response = await ask(`${address}?${new URLSearchParams(query)}`);
  if (!response.ok) throw new Error(`${address} answered ${response.status}`);
  return response.json();
}
