/** `node:diagnostics_channel`, with a set of names for each process. Node's own channels publish nothing to it. */
import host from "node:diagnostics_channel";
import { restorable } from "../heap/recording";
import { partlySimulated } from "./unsupported";

type Name = string | symbol;

const TRACE_EVENTS = ["start", "end", "asyncStart", "asyncEnd", "error"];

export const createDiagnosticsChannel = partlySimulated("diagnostics_channel", ["Channel"], () => {
  const channels = restorable(new Map<Name, host.Channel>());

  function channel(name: Name): host.Channel {
    let found = channels.get(name);
    if (found === undefined) {
      // Registered with the host under a symbol that nothing else can ask for.
      found = Object.assign(host.channel(Symbol()), { name });
      channels.set(name, found);
    }
    return found;
  }

  function tracingChannel(name: string | object): unknown {
    if (typeof name !== "string") return host.tracingChannel(name as never);
    return host.tracingChannel(
      Object.fromEntries(TRACE_EVENTS.map((event) => [event, channel(`tracing:${name}:${event}`)])) as never,
    );
  }

  return {
    channel,
    tracingChannel,
    hasSubscribers: (name: Name) => channels.get(name)?.hasSubscribers ?? false,
    subscribe: (name: Name, listener: host.ChannelListener) => channel(name).subscribe(listener),
    unsubscribe: (name: Name, listener: host.ChannelListener) => channel(name).unsubscribe(listener),
  };
});
