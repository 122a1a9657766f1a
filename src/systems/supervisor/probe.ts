import { get } from "node:http";
import { HOST } from "./options";

/** Whether `path` answers with a 2xx status in time. It never rejects. */
export function probe(port: number, path: string, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (healthy: boolean): void => {
      clearTimeout(timer);
      request.destroy();
      resolve(healthy);
    };
    const request = get({ host: HOST, port, path, agent: false }, ({ statusCode = 0 }) =>
      finish(statusCode >= 200 && statusCode < 300),
    );
    request.on("error", () => finish(false));
    const timer = setTimeout(finish, timeoutMs, false);
  });
}
