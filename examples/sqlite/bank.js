// Accounts in SQLite. A crash in the middle of `transfer` loses money: see docs/sqlite.md.
const { DatabaseSync } = require("node:sqlite");

exports.openBank = (dir) => {
  const db = new DatabaseSync(`${dir}/bank.db`);
  db.exec("PRAGMA journal_mode = WAL");
  db.exec("CREATE TABLE IF NOT EXISTS account (name TEXT PRIMARY KEY, balance INTEGER)");
  db.exec("INSERT OR IGNORE INTO account VALUES ('ann', 0), ('bob', 0)");
  const add = db.prepare("UPDATE account SET balance = balance + ? WHERE name = ?");
  const select = db.prepare("SELECT balance FROM account WHERE name = ?");
  return {
    transfer(from, to, amount) {
      add.run(-amount, from);
      add.run(amount, to);
    },
    balanceOf: (name) => select.get(name).balance,
    close: () => db.close(),
  };
};
