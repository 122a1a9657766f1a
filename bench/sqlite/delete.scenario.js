module.exports = require("./spec")("delete");
