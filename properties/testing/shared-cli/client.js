// Passes a request to server.js and prints the reply, so that a test can wait for it with spawnSync.
const fs = require("node:fs");
const net = require("node:net");

net.connect(process.argv[2]).end(fs.readFileSync(0)).pipe(process.stdout);
