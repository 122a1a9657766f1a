module.exports = require("powercut").defineModel(require("./spec"));
