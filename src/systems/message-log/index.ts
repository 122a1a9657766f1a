// A message daemon for agents, and its client. See docs/systems/message-log.md.
export { Client, type ClientOptions } from "./client";
export { startDaemon, type Daemon } from "./daemon";
export { MessageLogError } from "./errors";
export { generateFixture, writeFixture, type FixtureOptions } from "./fixture";
export { socketPath } from "./protocol";
export type { Agent, Group, Health, Message, MessagePage, Method, Params, Result, Session } from "./protocol";
export type { StoreOptions as DaemonOptions } from "./store";
