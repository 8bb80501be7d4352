// Usage: node run_chdb.js CHDB_FOLDER SCRIPT
// SCRIPT is JSON: {before: [SQL], timed: SQL, after: [SQL]}, each part optional.
// Prints whatever the statements return, and the seconds that the timed one took.
"use strict";

const { Session } = require(process.argv[2]);
const { before = [], timed, after = [] } = JSON.parse(process.argv[3]);

const session = new Session();
const execute = (sql) => process.stdout.write(session.query(sql, "TSVRaw"));
try {
  before.forEach(execute);
  if (timed) {
    const start = performance.now();
    execute(timed);
    console.log((performance.now() - start) / 1000);
  }
  after.forEach(execute);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  session.cleanup();
}
