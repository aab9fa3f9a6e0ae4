// Talking to the server.

export async function request(method, path, body) {
  const json = body && !(body instanceof FormData);
  const options = json ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : { body };
  const response = await fetch(`/api/scores${path}`, { method, ...options }).catch(() => {
    throw new Error("Notula is not answering. Start it again; your earlier corrections are saved.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: "something went wrong in Notula" }));
  throw Object.assign(new Error(sentence(detail)), { status: response.status });
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

// A message that starts with a file's name keeps its case.
export const sentence = (text) => `${text.includes(": ") ? text : text[0].toUpperCase() + text.slice(1)}.`;
