import type { Fault } from "../types/plan";
import { strike } from "./testing/strike";

const at = { syscall: "send", nth: 1 } as const;
const address = { host: "127.0.0.1", port: 3000 };

/** What the server's end hears of "hello", each with its time in whole seconds. */
function heard(fault: Fault) {
  const events: string[] = [];
  strike([fault], (kernel: any) => {
    const note = ({ data, code }: any) =>
      events.push(`${data ? Buffer.from(data) : code} ${Math.round(kernel.monotonicClock() / 1000)}`);
    kernel.subscribe(kernel.call({ name: "listen", address }).channel, ({ channel }: any) =>
      kernel.subscribe(channel, note),
    );
    kernel.call({
      name: "send",
      channel: kernel.call({ name: "connect", address }).channel,
      data: Buffer.from("hello"),
    });
  });
  return events;
}

test.each<[Fault, string[]]>([
  [{ kind: "reset", at, delivered: false }, ["ECONNRESET 0"]],
  [{ kind: "reset", at, delivered: true }, ["hello 0", "ECONNRESET 0"]],
  [{ kind: "reset", at, delivered: true, bytes: 3 }, ["hel 0", "ECONNRESET 0"]],
  [{ kind: "delay", at, ms: 7000 }, ["hello 7"]],
])("%j", (fault, events) => {
  expect(heard(fault)).toEqual(events);
});
