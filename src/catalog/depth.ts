/** Each level of a value takes two or more of its schema, so this is well above the plan's own limit. */
export const DEEPEST_SCHEMA = 128;

/** Whether lists and objects nest more than `limit` deep. It recurses no further than that. */
export function isDeeperThan(value: unknown, limit: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return limit <= 0 || Object.values(value).some((member) => isDeeperThan(member, limit - 1));
}
