import { extname, join } from "node:path";

export type { Exit } from "./child";
export { CliDriver, type DriverOptions, type Reply, type RequestOptions } from "./driver";
export { DriverError, type DriverErrorCode, type Output } from "./driver-error";
export type { EngineReply, ErrorCode } from "./protocol";

/** The entry file of the reference CLI: `new CliDriver(process.execPath, [ENGINE_CLI])`. */
export const ENGINE_CLI = join(__dirname, `main${extname(__filename)}`);
