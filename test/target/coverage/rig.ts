import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { onTestFinished } from 'vitest';
import { openCoverage } from '../../../src/target/coverage/coverage.js';
import { scratch } from '../../support/scratch.js';

export interface Slice {
  value?: any;
  /** The child's own count of first hits. */
  fresh?: number;
  signal?: string | number | null;
}

/** A supervisor's coverage, and real children that run one job each on the addon. */
export function rig(addon: string, { published = true } = {}) {
  const cwd = scratch({ journal: Buffer.alloc(2 ** 20) });
  const coverage = openCoverage(join(cwd, 'coverage'));
  const journal = openSync(join(cwd, 'journal'), 'r+');
  onTestFinished(() => {
    coverage.close();
    closeSync(journal);
  });
  if (published) coverage.add([addon]);
  const args = (mode: string, slot: number) => [
    ...['--single-threaded', join(import.meta.dirname, 'child.mjs')],
    ...[mode, addon, String(slot)],
  ];

  function run(job: string, slot = 0): Slice {
    writeFileSync(join(cwd, 'job.js'), job);
    const { stdout, signal } = spawnSync(process.execPath, args('fresh', slot), {
      cwd,
      env: {},
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit', coverage.descriptor, 'ignore', journal],
    });
    return signal ? { signal } : JSON.parse(stdout);
  }

  function serve(): (job: string) => Promise<Slice> {
    const server = spawn(process.execPath, args('serve', 0), {
      cwd,
      env: {},
      stdio: ['ignore', 'ignore', 'inherit', coverage.descriptor, 'pipe', journal],
    });
    onTestFinished(() => void server.kill());
    const control = server.stdio[4] as Duplex;
    let taken = '';
    control.on('data', (chunk) => (taken += chunk));
    return async (job) => {
      writeFileSync(join(cwd, 'job.js'), job);
      control.write('.');
      for (;;) {
        await once(control, 'data');
        const [, signal, length, output = ''] = /ended \S+ (\d+) (\d+)\n(.*)/s.exec(taken) ?? [];
        if (output.length !== Number(length)) continue;
        taken = '';
        return Number(signal) ? { signal: Number(signal) } : JSON.parse(output);
      }
    };
  }

  return { coverage, run, serve };
}

export const texts = (strings: Uint8Array[]) => strings.map((bytes) => Buffer.from(bytes).toString('latin1'));
