#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");

// A packed package is always built. A fresh clone is not, nor is one that npm took from git without running scripts.
if (!existsSync(join(__dirname, "../dist/cli/main.js"))) {
  if (!existsSync(join(__dirname, "../scripts/ensure-built.js"))) {
    console.error("powercut: it was installed without being built.");
    console.error(
      '  Install it again and let npm run its "prepare" script, or install the tarball that "npm pack" makes.',
    );
    process.exit(2);
  }
  require("../scripts/ensure-built.js");
}
// First, since the rest takes a moment to load.
require("../dist/cli/signals.js").catchSignals();
require("../dist/cli/main.js").main(process.argv.slice(2));
