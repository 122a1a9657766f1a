const MAX_CACHED_CHARACTERS = 8_000_000;
/** Stands for what a compiled entry holds beyond its text. */
const ENTRY_OVERHEAD_CHARACTERS = 2_000;

/** What was worked out from texts. Programs can make those up without end, so the oldest are dropped. */
export class TextCache<Value> {
  private readonly entries = new Map<string, Value>();
  private characters = 0;

  get(text: string, compile: () => Value): Value {
    let value = this.entries.get(text);
    if (value !== undefined) return value;
    value = compile();
    this.characters += text.length + ENTRY_OVERHEAD_CHARACTERS;
    for (const oldest of this.entries.keys()) {
      if (this.characters <= MAX_CACHED_CHARACTERS) break;
      this.entries.delete(oldest);
      this.characters -= oldest.length + ENTRY_OVERHEAD_CHARACTERS;
    }
    this.entries.set(text, value);
    return value;
  }

  values(): IterableIterator<Value> {
    return this.entries.values();
  }
}
