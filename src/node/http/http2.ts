/** HTTP/2 is not simulated. Its module loads, and keeps its constants and pure functions. */
import type { Members, Scope } from "../scope";
import { refusing, unsupportedModule } from "../unsupported";

const REMEDY = "Have the spec use HTTP/1.1, with or without TLS.";

const unsupported = unsupportedModule("http2", ["getDefaultSettings", "getPackedSettings", "getUnpackedSettings"]);

export function createHttp2(scope: Scope): Members {
  const module = unsupported(scope);
  for (const key of ["connect", "createServer", "createSecureServer"]) {
    module[key] = refusing(scope.kernel, `http2.${key}`, REMEDY);
  }
  return module;
}
