module.exports = require("./spec")("wal");
