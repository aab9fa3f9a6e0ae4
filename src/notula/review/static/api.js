// Talking to the server.

const PATIENCE = 60000; // milliseconds; a file on its way in or out may take longer

export async function request(method, path, body, signal) {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(`/api/scores${path}`, { method, signal, ...options }).catch(() => {
    throw new Error("Notula is not answering. Start it again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const detail = String(problem?.detail || "something went wrong in Notula");
  throw Object.assign(new Error(sentence(detail)), { status: response.status });
}

export async function call(method, path, body, patience = body instanceof FormData ? null : PATIENCE) {
  const response = await request(method, path, body, patience && AbortSignal.timeout(patience));
  return response.status === 204 ? null : response.json();
}

// A message that starts with a file's name keeps its case.
export const sentence = (text) => `${text.includes(": ") ? text : text[0].toUpperCase() + text.slice(1)}.`;

// Of the options that are set.
export const query = (options) => new URLSearchParams(Object.entries(options).filter(([, value]) => value));
