// Bundles the package into dist/. Types come from tsc: see "build" in package.json.
import { chmodSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: {
    condor: 'src/cli/main.ts',
    index: 'src/index.ts',
    server: 'src/server/index.ts',
    client: 'clients/node/index.ts',
  },
  outdir: dist,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node22',
  write: false,
});

mkdirSync(dist, { recursive: true });
for (const { path, contents } of outputFiles) {
  const draft = join(dist, `.${basename(path)}.${process.pid}`);
  writeFileSync(draft, contents);
  renameSync(draft, path);
}
chmodSync(join(dist, 'condor.js'), 0o755);
