/** One line for each family. Their order is that of reports, and part of what a seed means: add new ones at the end. */
export { kill } from "./kill";
export { powerLoss } from "./power-loss";
export { ioError } from "./io-error";
export { corruption } from "./corruption";
export { clock } from "./clock";
export { network } from "./network";
