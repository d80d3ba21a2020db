export const EXIT = {
  ok: 0,
  /** The call was right and the answer is no: a faulty plan, a failed run, an unhealthy server. */
  failed: 1,
  /** A wrong call: an unknown option, a missing file, a malformed catalog. */
  usage: 2,
  /** A bug in Condor. */
  internal: 70,
} as const;

/** A wrong call. Its message is printed without a stack, and the exit code is `EXIT.usage`. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}
