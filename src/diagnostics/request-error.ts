/** The caller's mistake, not the plan's: a malformed request, catalog or context. The service answers INVALID_ARGUMENT. */
export class InvalidRequestError extends Error {
  override readonly name = 'InvalidRequestError';
}
