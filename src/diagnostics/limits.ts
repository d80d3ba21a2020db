export const LIMITS = {
  /** Of a request, after decompression. */
  requestBytes: 4 * 1024 * 1024,
  steps: 10_000,
  /** Of steps inside steps, of a value inside an argument, and of an expression. */
  nesting: 32,
  /** Of nested loops' `maxIterations`, multiplied. */
  iterations: 10_000,
  errors: 100,
  /** Repairs and warnings that are reported. Further repairs are still made. */
  notes: 10_000,
  idLength: 128,
} as const;
