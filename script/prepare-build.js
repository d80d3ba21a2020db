// The first step of `npm run build`. It is plain JavaScript, so that a Node too old for the rest can say so.
import { rmSync } from 'node:fs';

if (!process.features.typescript) {
  console.error(
    `Building the package needs Node 22.18 or later on PATH, as using it does. This is ${process.version}.`,
  );
  console.error('script/condor and script/test find a Node of their own.');
  process.exit(1);
}
rmSync('dist', { recursive: true, force: true });
