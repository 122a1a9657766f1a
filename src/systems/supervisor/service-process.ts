// The process of one service. It claims its launch record, then runs the service's script in this same process, so
// that the socket which proves it alive closes exactly when the service ends.
import { pathToFileURL } from "node:url";
import { claim } from "./launches";

async function main([record = "", , folder = "", entry = ""]: string[]): Promise<void> {
  await claim(record);
  process.chdir(folder);
  process.argv.splice(1, Infinity, entry);
  await import(pathToFileURL(entry).href);
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exit(1);
});
