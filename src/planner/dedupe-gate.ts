const WINDOW_MS = 5000;
const MOST_RUNS = 10_000;

/** Joins the first run with this key, or else starts one. With no key it always starts one. */
export type Admit<Run> = (key: string | undefined, start: () => Run) => { run: Run; joined: boolean };

/**
 * Lets a turn that was sent twice run once. What counts is when a turn arrived, since planning alone can outlast the
 * window: it joins a run that started after that, or up to five seconds before.
 */
export class DedupeGate<Run> {
  readonly #now: () => number;
  /** Both oldest first. */
  readonly #runs = new Map<string, { startedAt: number; run: Run }>();
  readonly #turns = new Set<{ arrivedAt: number }>();

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Call it as the turn arrives. */
  async during<Result>(work: (admit: Admit<Run>) => Promise<Result>): Promise<Result> {
    const turn = { arrivedAt: this.#now() };
    this.#turns.add(turn);
    try {
      return await work((key, start) => {
        this.#turns.delete(turn);
        const first = key === undefined ? undefined : this.#runs.get(key);
        if (first && turn.arrivedAt - first.startedAt <= WINDOW_MS) return { run: first.run, joined: true };
        const run = start();
        if (key !== undefined) this.#keep(key, run);
        return { run, joined: false };
      });
    } finally {
      this.#turns.delete(turn);
      this.#forgetOld();
    }
  }

  #keep(key: string, run: Run): void {
    this.#runs.delete(key);
    this.#runs.set(key, { startedAt: this.#now(), run });
    this.#forgetOld();
  }

  #forgetOld(): void {
    const [oldest] = this.#turns;
    const earliest = (oldest?.arrivedAt ?? this.#now()) - WINDOW_MS;
    for (const [key, { startedAt }] of this.#runs) {
      if (startedAt >= earliest && this.#runs.size <= MOST_RUNS) break;
      this.#runs.delete(key);
    }
  }
}
