// The folder that a test may write to. Tests run one at a time.
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const folder = path.join(__dirname, "../.tmp");

exports.path = folder;
exports.resolve = (...names) => path.resolve(folder, ...names);
exports.fileURL = (...names) => new URL(names.join("/"), pathToFileURL(`${folder}/`));
exports.hasEnoughSpace = (bytes) => {
  const { bavail, bsize } = fs.statfsSync(folder);
  return bavail * bsize >= bytes;
};
exports.refresh = () => {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
};
