// What the API promises, however the server is started. `open` gives these commands its `url`.
const { fc } = require("powercut");

async function call(url, method, body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${method} ${url} gave ${response.status}`);
  return response.json();
}

module.exports = {
  initial: () => ({}),
  commands: (command) => ({
    put: command({
      args: { id: fc.constantFrom("a", "b"), text: fc.string() },
      run: ({ url }, { id, text }) => call(`${url}/notes/${id}`, "PUT", { text }),
      model(notes, { id, text }) {
        notes[id] = text;
        return { saved: true };
      },
    }),
  }),
  observe: { run: ({ url }) => call(`${url}/notes`, "GET"), model: (notes) => notes },
  survives: { kill: "durable", network: true },
};
