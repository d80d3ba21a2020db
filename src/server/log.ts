import { destination, type Logger, pino } from 'pino';
import type { Config } from './config.ts';

/** JSON lines on standard output. */
export function createLog({ logLevel }: Config): Logger {
  const stream = destination({
    sync: false,
    // Lines are written in batches, each small enough for a pipe to keep it whole among other workers' writes.
    minLength: 3000,
    maxWrite: 4096,
    periodicFlush: 100,
    // If nothing reads the log, lines are dropped rather than kept in memory.
    maxLength: 8 * 1024 * 1024,
  });
  return pino({ level: logLevel, base: { pid: process.pid }, formatters: { level: (level) => ({ level }) } }, stream);
}
