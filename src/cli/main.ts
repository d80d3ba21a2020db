#!/usr/bin/env node
import { enableCompileCache } from 'node:module';

// The cache serves only modules that load after it is on.
enableCompileCache();
const { runCommandLine } = await import('./command-line.ts');
process.exitCode = await runCommandLine(process.argv.slice(2));
