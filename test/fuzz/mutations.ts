// Damages sound inputs, the same way for the same seed.
const FRAGMENTS = [
  ...'{}[]()":,.\\\'!*-$\n\0',
  ...'{{ }} ?? && || == <= [*] [0] [-1] ``` // /* <think> </think> \\u \\ud800 \ud800 \uFEFF 🦅 é null true 1e999 -0'.split(
    ' ',
  ),
  ...'9007199254740993 __proto__ constructor loop.item loop.last input $.steps. exists( length( succeeded( order'.split(
    ' ',
  ),
];
const KEYS = [
  ...'id kind steps body ifTrue ifFalse dependsOn args inputRefs stepId path condition until when forEach maxIterations'.split(
    ' ',
  ),
  ...'toolId toolIds role prompt outputSchema $literal op ref value __proto__ constructor toString length'.split(' '),
  ...'type properties required items enum const pattern $ref anyOf allOf not roles models workflowTemplateIds'.split(
    ' ',
  ),
];
const VALUES = [
  ...[null, true, 0, -1, 1.5, 1e300, 2 ** 32, '', [], {}, [[]], [null], '#', '#/nowhere', '(', '\ud800'],
  ...'tool-call agent-call branch loop approval parallel sequential final object array string'.split(' '),
  ...'__proto__ constructor input __synth_a diagnosis-engine {{loop.item}} {{order.id??null}}'.split(' '),
];

export class Mutator {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1) || 1;
  }

  /** From 0 up to but not including `bound`, by xorshift. */
  below(bound: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * bound);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  /** Cuts, repeats and inserts a few stretches. */
  text(original: string): string {
    let text = original;
    for (let edits = 1 + this.below(3); edits > 0; edits -= 1) {
      const start = this.below(text.length + 1);
      const end = start + this.pick([0, 0, 1, this.below(20), this.below(text.length)]);
      const middle = this.pick([
        '',
        this.pick(FRAGMENTS),
        this.pick(FRAGMENTS),
        text.slice(start, end).repeat(2),
        this.pick(FRAGMENTS).repeat(50),
      ]);
      text = text.slice(0, start) + middle + text.slice(end);
    }
    return text;
  }

  /** Replaces, moves, adds and removes a few parts, and returns JSON text. */
  json(original: unknown): string {
    const root = structuredClone(original);
    const places: [Record<string, unknown>, string][] = [];
    JSON.stringify(root, function (key, value) {
      if (key !== '') places.push([this, key]);
      return value;
    });
    for (let edits = 1 + this.below(3); edits > 0 && places.length > 0; edits -= 1) {
      const [holder, key] = this.pick(places);
      const [other, otherKey] = this.pick(places);
      const old = holder[key];
      const moved = Object.hasOwn(other, otherKey) ? other[otherKey] : null;
      const value = structuredClone(
        this.pick([this.pick(VALUES), moved, moved, undefined, typeof old === 'string' ? this.text(old) : [moved]]),
      );
      const at = Array.isArray(holder) || this.below(3) > 0 ? key : this.pick(KEYS);
      Object.defineProperty(holder, at, { value, enumerable: true, configurable: true, writable: true });
    }
    return JSON.stringify(root);
  }

  bytes(original: Uint8Array): Uint8Array {
    return Buffer.from(
      this.below(2) === 0 ? this.text(Buffer.from(original).toString('latin1')) : this.#flipped(original),
      'latin1',
    );
  }

  #flipped(original: Uint8Array): string {
    const bytes = Buffer.from(original);
    bytes[this.below(bytes.length)] = this.below(256);
    return bytes.toString('latin1');
  }
}
