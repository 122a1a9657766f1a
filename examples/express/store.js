// Notes in one JSON file. Calls run one after another, and a change is on the disk when its promise resolves.
const fs = require("node:fs/promises");
const path = require("node:path");

exports.openStore = function openStore(dir) {
  const file = path.join(dir, "notes.json");
  let last = Promise.resolve();

  function inTurn(work) {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  }

  async function read() {
    try {
      return JSON.parse(await fs.readFile(file, "utf8"));
    } catch (error) {
      if (error.code === "ENOENT") return {};
      throw error;
    }
  }

  async function put(id, text) {
    await fs.writeFile(`${file}.tmp`, JSON.stringify({ ...(await read()), [id]: text }));
    await fs.rename(`${file}.tmp`, file);
  }

  return { all: () => inTurn(read), put: (id, text) => inTurn(() => put(id, text)) };
};
