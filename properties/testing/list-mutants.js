// Prints the mutants of each file in a folder, with what the file does when each is an edit and when it is switched on.
const fs = require("node:fs");
const path = require("node:path");
const { inspect } = require("node:util");
const vm = require("node:vm");
const { mutantsOf } = require("../../dist/mutation/mutants");
const { Stryker } = require("../../dist/mutation/mutants/stryker");
const { IS_ON, SAME, withSwitches } = require("../../dist/mutation/mutants/switching");
const { edited } = require("../../dist/mutation/edits");

const read = (file) => fs.readFileSync(file, "utf8");

function outcomeOf(code, active) {
  try {
    const run = vm.compileFunction(code, [IS_ON, SAME]);
    const value = run(
      (number) => number === active,
      (same) => same,
    );
    return `returned ${inspect(value, { depth: null })}`;
  } catch (error) {
    return `threw ${error?.name}`;
  }
}

async function main(folder) {
  const stryker = await Stryker.find()();
  const files = {};
  for (const name of fs.readdirSync(folder)) {
    const source = read(path.join(folder, name));
    const { mutants } = await mutantsOf(path.join(folder, name), read, stryker);
    const numbered = mutants.map((mutant, number) => ({ ...mutant, number }));
    const switched = withSwitches(source, numbered);
    const both = (edits, number) => ({
      edited: outcomeOf(edited(source, edits)),
      switched: outcomeOf(switched, number),
    });
    files[name] = {
      plain: both([], -1),
      mutants: numbered.map(({ mutator, category, location, edits, number }) => ({
        mutator,
        category,
        line: location.start.line,
        edits,
        ...both(edits, number),
      })),
    };
  }
  console.log(JSON.stringify(files));
}

void main(process.argv[2]);
