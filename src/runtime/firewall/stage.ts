/** What to write for the text up to `to`. */
export interface Move {
  readonly write: string;
  readonly to: number;
}

const LOOK_BEHIND = 2;

/**
 * One pass over a stream of text. A stage moves only where more text could not change its mind, so the result
 * does not depend on the chunking; and it waits for a bounded number of characters, so the time is linear.
 */
export abstract class Stage {
  private behind = '';
  private held = '';

  /** Decides on the text from `at`, or returns undefined to wait for more. It never waits when `last` is set. */
  protected abstract move(text: string, at: number, last: boolean): Move | undefined;

  feed(chunk: string, last: boolean): string {
    const text = this.behind + this.held + chunk;
    let at = this.behind.length;
    let written = '';
    while (at < text.length) {
      const move = this.move(text, at, last);
      if (!move) break;
      written += move.write;
      at = move.to;
    }
    this.behind = text.slice(Math.max(0, at - LOOK_BEHIND), at);
    this.held = text.slice(at);
    return written;
  }
}

/** A set of literal strings to look for in a stream. */
export class Markers {
  private readonly pattern: RegExp;
  private readonly beginnings = new Set<string>();
  private readonly longest: number;

  constructor(markers: Iterable<string>) {
    const sorted = [...markers].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(sorted.map((marker) => marker.replace(/[|[\].]/g, '\\$&')).join('|') || '(?!)', 'g');
    this.longest = sorted[0]?.length ?? 0;
    for (const marker of sorted) {
      for (let length = 1; length < marker.length; length++) this.beginnings.add(marker.slice(0, length));
    }
  }

  /** The first marker from `at`, the longest at that place. Without one, `index` is how far there can be none. */
  find(text: string, at: number, last: boolean): { index: number; marker?: string } {
    this.pattern.lastIndex = at;
    const match = this.pattern.exec(text);
    const index = match?.index ?? text.length;
    const unfinished = last ? undefined : this.findUnfinished(text, at, index);
    return unfinished === undefined ? { index, marker: match?.[0] } : { index: unfinished };
  }

  /** The first place between `from` and `to` where the rest of the text is the beginning of a marker. */
  findUnfinished(text: string, from = 0, to = text.length): number | undefined {
    for (let index = Math.max(from, text.length - this.longest); index <= to; index++) {
      if (this.beginnings.has(text.slice(index))) return index;
    }
    return undefined;
  }
}
