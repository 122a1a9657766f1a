const { defineModel, fc } = require("powercut");
const { openBank } = require("./bank");

const name = fc.constantFrom("ann", "bob");

module.exports = defineModel({
  name: "bank",
  initial: () => ({ ann: 0, bob: 0 }),
  open: ({ dir }) => openBank(dir),
  close: (bank) => bank.close(),
  commands: (command) => ({
    transfer: command({
      args: { from: name, to: name, amount: fc.integer({ min: 1, max: 50 }) },
      run: (bank, { from, to, amount }) => bank.transfer(from, to, amount),
      model(balances, { from, to, amount }) {
        balances[from] -= amount;
        balances[to] += amount;
      },
    }),
  }),
  observe: { run: (bank) => ({ ann: bank.balanceOf("ann"), bob: bank.balanceOf("bob") }), model: (state) => state },
  survives: { kill: "durable", powerLoss: "durable", ioError: "durable" },
});
