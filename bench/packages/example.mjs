// Prints what one package's example gives: node example.mjs PACKAGE
import files from "./files.mjs";
import network from "./network.mjs";
import processes from "./processes.mjs";

console.log(JSON.stringify(await { ...files, ...processes, ...network }[process.argv[2]]()));
