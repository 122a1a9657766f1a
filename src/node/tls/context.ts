/** Secure contexts. All that counts of one is the certificate that it shows: keys and authorities are never read. */
import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { hostModule } from "../host-modules";
import type { Members } from "../scope";

const TICKET_KEYS_BYTES = 48;
const PEM = /-----BEGIN CERTIFICATE-----[^]*?-----END CERTIFICATE-----/;

/** What one side shows the other: a certificate in PEM, "" for one that cannot be read, or nothing. */
export type Shown = string | undefined;

/** In place of OpenSSL's context. */
export class Context {
  shown: Shown;
  #ticketKeys: Uint8Array = new Uint8Array(TICKET_KEYS_BYTES);

  setCert(given: unknown): void {
    const [first] = [given].flat() as (string | Uint8Array | undefined)[];
    this.shown = PEM.exec(Buffer.from(first ?? "").toString())?.[0] ?? "";
  }

  getTicketKeys(): Buffer {
    return Buffer.from(this.#ticketKeys);
  }

  setTicketKeys(keys: Uint8Array): void {
    this.#ticketKeys = Buffer.from(keys);
  }

  addCACert(): void {}
  addCRL(): void {}
  addRootCerts(): void {}
  setKey(): void {}
  setOptions(): void {}
  close(): void {}
}

export function createSecureContext(options?: { cert?: unknown; pfx?: unknown } | null): { context: Context } {
  const context = new Context();
  if (options?.cert) context.setCert(options.cert);
  else if (options?.pfx) context.shown = "";
  const { prototype } = hostModule("tls").SecureContext as { prototype: object };
  return Object.assign(Object.create(prototype) as object, { context });
}

export function parseCertificate(shown: Shown): X509Certificate | undefined {
  try {
    return shown ? new X509Certificate(shown) : undefined;
  } catch {
    return undefined;
  }
}

/** What a server without a certificate seems to have: one for whichever name its client asked for. */
export function certificateFor(name: string): Members {
  const subject = { CN: name };
  const certificate = { subject, issuer: subject, subjectaltname: `${isIP(name) ? "IP Address" : "DNS"}:${name}` };
  return { ...certificate, valid_from: "Jan  1 00:00:00 1970 GMT", valid_to: "Dec 31 23:59:59 9999 GMT" };
}
