/** The pages of a file that have never been written, and so have taken no room on the disk. */
import { PAGE_BYTES } from "../../types/machine";

export const pageOf = (offset: number): number => Math.floor(offset / PAGE_BYTES);
/** How many pages it takes to hold `size` bytes. */
export const pagesFor = (size: number): number => Math.ceil(size / PAGE_BYTES);

/** The pages of a file that have no block on the disk: those below its size in which no byte was ever written. */
export class Holes {
  private readonly pages: Set<number>;

  constructor(original?: Holes) {
    this.pages = new Set(original?.pages);
  }

  get count(): number {
    return this.pages.size;
  }

  /** Those that the bytes from `start` up to `end` touch. */
  within(start: number, end: number): number[] {
    const found: number[] = [];
    for (let page = pageOf(start); page < pagesFor(end); page++) if (this.pages.has(page)) found.push(page);
    return found;
  }

  add(firstPage: number, endPage: number): void {
    for (let page = firstPage; page < endPage; page++) this.pages.add(page);
  }

  remove(firstPage: number, endPage: number): void {
    for (let page = firstPage; page < endPage; page++) this.pages.delete(page);
  }
}
