/** The first spec, and a small store with a real bug for it to find. */
import type { Dialect } from "./dialect";

export interface Starter {
  name: string;
  text: string;
}

function store({ typescript, moduleSyntax }: Dialect): string {
  const typed = (annotation: string): string => (typescript ? `: ${annotation}` : "");
  const exported = moduleSyntax ? "export " : "";
  const load = (name: string): string =>
    moduleSyntax ? `import * as ${name} from "node:${name}";` : `const ${name} = require("node:${name}");`;
  const saving = `(file${typed("string")}, text${typed("string")})${typed("void")}`;
  return `// A stand-in for your own code: notes in one JSON file. Delete it once the spec imports yours.
${load("fs")}
${load("path")}

// This is the bug that the spec finds. To fix it, use saveSafely here.
const save = saveInPlace;

${exported}function openNotes(dir${typed("string")}) {
  const file = path.join(dir, "notes.json");
  let notes${typed("Record<string, string>")} = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  return {
    all: () => ({ ...notes }),
    put(title${typed("string")}, text${typed("string")})${typed("void")} {
      const next = { ...notes, [title]: text };
      save(file, JSON.stringify(next));
      notes = next;
    },
  };
}

${exported}function saveInPlace${saving} {
  fs.writeFileSync(file, text);
}

${exported}function saveSafely${saving} {
  fs.writeFileSync(\`\${file}.tmp\`, text, { flush: true });
  fs.renameSync(\`\${file}.tmp\`, file);
  const folder = fs.openSync(path.dirname(file), "r");
  try {
    fs.fsyncSync(folder);
  } finally {
    fs.closeSync(folder);
  }
}
${moduleSyntax ? "" : "\nmodule.exports = { openNotes, saveInPlace, saveSafely };\n"}`;
}

function spec({ typescript, moduleSyntax }: Dialect): string {
  const load = (names: string, from: string): string =>
    moduleSyntax ? `import { ${names} } from "${from}";` : `const { ${names} } = require("${from}");`;
  return `${load("defineModel, fc", "powercut")}
${load("openNotes", "./notes.js")} // Import your own code here, as it is.

${moduleSyntax ? "export default" : "module.exports ="} defineModel({
  name: "notes",
  // The model: what ought to be stored, as plain data.
  initial: () => new Map${typescript ? "<string, string>" : ""}(),
  // Runs at the start and after each crash. \`dir\` is a folder on the simulated disk.
  open: ({ dir }) => openNotes(dir),
  // \`run\` calls the code. \`model\` does the same to the model, and returns what \`run\` must return.
  commands: (command) => ({
    put: command({
      args: { title: fc.constantFrom("shopping", "ideas"), text: fc.string() },
      run: (notes, { title, text }) => notes.put(title, text),
      model: (map, { title, text }) => void map.set(title, text),
    }),
  }),
  // Reads everything back, to be compared with the model.
  observe: { run: (notes) => notes.all(), model: (map) => Object.fromEntries(map) },
  // The faults to inject, and the promise about each. "durable": nothing is lost once its call has returned.
  survives: { kill: "durable", powerLoss: "durable" },
});
`;
}

export function startersFor(dialect: Dialect): { spec: Starter; store: Starter } {
  const extension = dialect.typescript ? "ts" : "js";
  return {
    spec: { name: `notes.model.${extension}`, text: spec(dialect) },
    store: { name: `notes.${extension}`, text: store(dialect) },
  };
}
