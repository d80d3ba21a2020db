import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, scratchFolder } from '../support/condor.ts';

/** A clone that has only the scripts, on a machine whose `node` has this version and whose `npm` only takes notes. */
function cloneWithNode(version) {
  const clone = scratchFolder({ 'package-lock.json': '{}', installs: '' });
  const bin = join(clone, 'bin');
  cpSync(join(ROOT, 'script'), join(clone, 'script'), { recursive: true });
  for (const folder of [bin, join(clone, 'node_modules')]) mkdirSync(folder);
  for (const tool of ['dirname', 'touch']) symlinkSync(`/usr/bin/${tool}`, join(bin, tool));
  writeFileSync(join(bin, 'node'), `#!/bin/sh\necho ${version}`, { mode: 0o755 });
  writeFileSync(join(bin, 'npm'), '#!/bin/sh\necho chatter\nprintf x >> installs', { mode: 0o755 });
  return {
    clone,
    bootstrap: () => spawnSync(join(clone, 'script/bootstrap'), { env: { PATH: bin }, encoding: 'utf8' }),
    installs: () => readFileSync(join(clone, 'installs'), 'utf8').length,
  };
}

test.each(['v20.20.2', 'v22.2.0', 'v22.17.1', 'v23.5.0'])(
  'with Node %s and no micromamba, it says what to install',
  (version) => {
    expect(cloneWithNode(version).bootstrap()).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('Node 22.18'),
    });
  },
);

test.each(['v22.18.0', 'v22.22.3', 'v24.0.0', 'v30.1.0'])(
  'with Node %s it installs only when the lock file is new',
  (version) => {
    const { clone, bootstrap, installs } = cloneWithNode(version);
    expect(bootstrap()).toMatchObject({ status: 0, stdout: '' });
    expect(bootstrap()).toMatchObject({ status: 0, stdout: '', stderr: '' });
    expect(installs()).toBe(1);
    utimesSync(join(clone, 'node_modules/.package-lock.json'), 0, 0);
    bootstrap();
    expect(installs()).toBe(2);
  },
);
