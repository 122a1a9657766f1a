// The files that come with Node's tests.
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

exports.fixturesDir = join(__dirname, "../fixtures");
exports.path = (...names) => join(exports.fixturesDir, ...names);
exports.fileURL = (...names) => pathToFileURL(exports.path(...names));
exports.utf8TestText = "電源が切れても、書いたものは残るはずです。".repeat(16);
