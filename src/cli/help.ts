import type { Command } from './command.ts';
import { COMMANDS } from './command-table.ts';
import { table } from './terminal.ts';

export function overview(): string {
  const commands = Object.entries(COMMANDS).map(([name, { summary }]) => [`  ${name}`, summary]);
  return [
    'Condor compiles plans that language models write.',
    'Usage: condor COMMAND [OPTIONS]',
    `Commands:\n${table(commands)}`,
    '"condor COMMAND --help" lists its options. "condor --version" prints the version.',
  ].join('\n\n');
}

export function commandHelp(name: string, summary: string, { operands, options, details }: Command): string {
  const rows = Object.entries(options).map(([option, { value = '', help }]) => [`  --${option} ${value}`, help]);
  return [
    `${summary}.`,
    ['Usage: condor', name, ...operands, '[OPTIONS]'].join(' '),
    ...(details === undefined ? [] : [details]),
    `Options:\n${table(rows)}`,
  ].join('\n\n');
}
