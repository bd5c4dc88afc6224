// Calls fabricdesign/serve/app.py.

/** The server's answer to something that it can't do. */
export class Refusal extends Error {
  constructor(messages) {
    const lines = messages.map(({ place, line, text, advice }) => {
      const where = line ? `line ${line}` : place;
      return `${where ? `${where}: ` : ""}${text}; ${advice}`;
    });
    super(lines.join("\n"));
  }
}

const UNREACHABLE = `The server does not answer. Your text is still here: run serve again with --port ${location.port}.`;

export function reasonFor(error) {
  return error instanceof Refusal ? error.message : UNREACHABLE;
}

export async function get(path, query = {}) {
  const response = await checked(await fetch(`${path}?${new URLSearchParams(query)}`));
  return response.json();
}

export async function post(path, body) {
  const response = await send(path, body);
  return response.json();
}

/** Run a job, which reports each step on a line of its own, and give its result. To abort cancels it. */
export async function runJob(path, body, { onStep, signal }) {
  const response = await send(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read();
    if (done) throw new Error("the answer was cut short");
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      const message = JSON.parse(line);
      if (!message.step) return message;
      onStep(message.step);
    }
  }
}

async function send(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return checked(await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal }));
}

async function checked(response) {
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/json") {
    throw new Refusal((await response.json()).messages);
  }
  throw new Refusal([{ text: await response.text(), advice: "fix: check the text" }]);
}
