// Preloaded into a command whose test asks only whether it fails, and how. A failure is then reported as it was found.
const assert = require("node:assert");
const { isMainThread } = require("node:worker_threads");

if (isMainThread) {
  const shrinking = require("../../dist/campaign/shrinking");
  assert(shrinking.shrinkFailure, "shrinkFailure has moved");
  shrinking.shrinkFailure = async (_pool, _assignment, { finding }) => ({ finding });
}
