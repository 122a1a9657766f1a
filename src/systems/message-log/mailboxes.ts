// Messages and read marks. A message is filed once, under its address, and an inbox merges the addresses that reach
// its owner. So a send costs the same however many will read it, and membership is settled only when reading.
import type { Message } from "./protocol";

/** An agent, and the groups that it belongs to at this moment. */
export interface Reader {
  agent: string;
  groups: readonly string[];
}

interface Mailbox {
  /** Places in `Mailboxes.messages`, rising. */
  places: number[];
  /** By agent: how many of these its inbox leaves out as its own, and how many it has read. */
  own: Map<string, number>;
  read: Map<string, number>;
}

const EVERYONE = "*";
const addressOf = ({ to, group }: Message): string =>
  to !== null ? `@${to}` : group !== null ? `#${group}` : EVERYONE;
const addressesOf = ({ agent, groups }: Reader): string[] => [
  EVERYONE,
  `@${agent}`,
  ...groups.map((name) => `#${name}`),
];
/** Nobody receives their own broadcast or group message. A note to oneself is delivered. */
const isOwn = (message: Message, agent: string): boolean => message.from === agent && message.to === null;
const increment = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);

export class Mailboxes {
  /** In the order of the log. */
  readonly messages: Message[] = [];
  readonly readMarks = new Map<string, Set<number>>();
  private readonly byId = new Map<number, Message>();
  private readonly byAddress = new Map<string, Mailbox>();

  has(id: number): boolean {
    return this.byId.has(id);
  }

  add(message: Message): void {
    const mailbox = this.mailboxOf(message);
    mailbox.places.push(this.messages.length);
    if (message.to === null) increment(mailbox.own, message.from);
    this.messages.push(message);
    this.byId.set(message.message_id, message);
  }

  /** Ignores a message that is not there: its line may have been skipped. */
  markRead(agent: string, id: number): void {
    const message = this.byId.get(id);
    if (!message || isOwn(message, agent) || this.isRead(agent, id)) return;
    this.readMarks.set(agent, (this.readMarks.get(agent) ?? new Set<number>()).add(id));
    increment(this.mailboxOf(message).read, agent);
  }

  isRead(agent: string, id: number): boolean {
    return this.readMarks.get(agent)?.has(id) ?? false;
  }

  isInInbox(reader: Reader, id: number): boolean {
    const message = this.byId.get(id);
    return !!message && !isOwn(message, reader.agent) && addressesOf(reader).includes(addressOf(message));
  }

  count(reader: Reader): { total: number; unread: number } {
    let [total, read] = [0, 0];
    for (const mailbox of this.mailboxesOf(reader)) {
      total += mailbox.places.length - (mailbox.own.get(reader.agent) ?? 0);
      read += mailbox.read.get(reader.agent) ?? 0;
    }
    return { total, unread: total - read };
  }

  /** Newest first, and lazily: the first page costs the same in a long log as in a short one. */
  *inbox(reader: Reader): Generator<Message> {
    const cursors = this.mailboxesOf(reader).map(({ places }) => ({ places, index: places.length - 1 }));
    for (let left = this.messages.length; left > 0; left--) {
      const place = cursors.reduce((newest, { places, index }) => Math.max(newest, places[index] ?? -1), -1);
      if (place < 0) return;
      for (const cursor of cursors) if (cursor.places[cursor.index] === place) cursor.index--;
      const message = this.messages[place]!;
      if (!isOwn(message, reader.agent)) yield message;
    }
  }

  private mailboxesOf(reader: Reader): Mailbox[] {
    return addressesOf(reader).flatMap((address) => this.byAddress.get(address) ?? []);
  }

  private mailboxOf(message: Message): Mailbox {
    const address = addressOf(message);
    let mailbox = this.byAddress.get(address);
    if (!mailbox) this.byAddress.set(address, (mailbox = { places: [], own: new Map(), read: new Map() }));
    return mailbox;
  }
}
