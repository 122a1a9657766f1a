#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");

// A published package is always built. A fresh clone is not.
if (!existsSync(join(__dirname, "../dist/cli/main.js"))) require("../scripts/ensure-built.js");
require("../dist/cli/main.js").main(process.argv.slice(2));
