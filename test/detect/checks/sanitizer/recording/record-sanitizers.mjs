// Records ../logs again. Needs gcc, clang, their sanitizer libraries, and `npm run build`.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sanitizerOf } from '../../../../../dist/target/sanitizer.js';

const FAULTS = {
  address: [
    'heap-overflow',
    'use-after-free',
    'double-free',
    'bad-free',
    'stack-overflow',
    'global-overflow',
    'overlap',
  ],
  undefined: ['signed-overflow', 'division'],
};
const folder = mkdtempSync(join(tmpdir(), 'sanitized-'));
const binary = join(folder, 'addon.node');
const headers = join(process.execPath, '../../include/node');

for (const compiler of ['gcc', 'clang']) {
  for (const [sanitize, names] of Object.entries(FAULTS)) {
    const flags = ['-shared', '-fPIC', '-w', `-fsanitize=${sanitize}`, `-I${headers}`, '-o', binary];
    execFileSync(compiler, [...flags, 'sanitized.c'], { cwd: import.meta.dirname });
    const { env, preload } = sanitizerOf([binary]);
    for (const name of names) {
      const script = `require('${binary}').commit(${Object.values(FAULTS).flat().indexOf(name)})`;
      const { stderr } = spawnSync(process.execPath, ['-e', script], {
        cwd: folder,
        env: { ...env, LD_PRELOAD: preload.join(':') },
        encoding: 'utf8',
      });
      const log = stderr.replaceAll(folder, '/addon').replaceAll(process.execPath, '/usr/bin/node');
      // Node's outer frames and the map of shadow memory are most of a report, and nothing needs them.
      const file = join(import.meta.dirname, '../logs', `${compiler}-${name}.log`);
      writeFileSync(file, log.replace(/^Shadow bytes around[^]*(?=^==)|^ +#([4-9]|\d\d) .*\n/gm, ''));
    }
  }
}
rmSync(folder, { recursive: true });
