import { compareText, increment, sortedRecord } from "../base/collections.ts";

export const OTHER_NAMES = "(other names)";

const MAX_NAMES = 1000;
const MAX_LENGTH = 200;

/** Names that hold an id or a query are the long ones. */
const shortestFirst = (a: string, b: string): number => a.length - b.length || compareText(a, b);

/** Counts by name in bounded memory. It keeps the shortest names, whatever order they come in, and adds up the others. */
export class NameCounts {
  private readonly counts = new Map<string, number>();
  private readonly most: number;
  private others = 0;
  /** The first name that was given up. */
  private limit: string | undefined;

  constructor(most = MAX_NAMES) {
    this.most = most;
  }

  add(name: string, count = 1): void {
    const isKept =
      name !== OTHER_NAMES &&
      name.length <= MAX_LENGTH &&
      (this.limit === undefined || shortestFirst(name, this.limit) < 0);
    if (isKept) increment(this.counts, name, count);
    else this.others += count;
    if (this.counts.size > 2 * this.most) this.trim();
  }

  toRecord(): Record<string, number> {
    this.trim();
    return sortedRecord(this.others > 0 ? new Map([...this.counts, [OTHER_NAMES, this.others]]) : this.counts);
  }

  private trim(): void {
    const dropped = [...this.counts.keys()].sort(shortestFirst).slice(this.most);
    this.limit = dropped[0] ?? this.limit;
    for (const name of dropped) {
      this.others += this.counts.get(name) as number;
      this.counts.delete(name);
    }
  }
}
