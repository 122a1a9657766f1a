/** HTML and XML in which users' text stays text: whatever is put into a template is escaped, unless it is markup itself. */
import { printable } from "./text";

export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

/** XML has no way to hold control characters, lone surrogates, U+FFFE or U+FFFF, so they are spelled out. */
const escape = (text: string): string =>
  text
    .replace(/[^\n\t]+/g, printable)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, (character) => `\\u${character.charCodeAt(0).toString(16)}`)
    .replace(/[&<>"']/g, (character) => ENTITIES[character] as string);

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === "object") return content.map(render).join("");
  return content === false || content === undefined ? "" : escape(String(content));
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.map((part, index) => part + render(contents[index])).join(""));
