import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKS } from '../../../../src/detect/checks/registry.js';
import type { CrashRecord, ExitInfo, RawFrame } from '../../../../src/protocol/exit-info.js';
import { buildPolicy } from '../../../../src/executor/sandbox/build-policy.js';
import { confinedCommand } from '../../../../src/executor/sandbox/command.js';
import { sanitizerOf } from '../../../../src/target/sanitizer.js';
import { addonPath, ROOT } from '../../../support/fixtures.js';
import { scratch } from '../../../support/scratch.js';

const RELEASE = join(ROOT, 'build/Release');
const PROBE = { addon: join(RELEASE, 'binding_fuzz.node'), launcher: join(RELEASE, 'launcher') };
const RECORD_AT = 4096;

function recordOf(journal: Buffer, signal: string): CrashRecord {
  const record = { signal, frames: [] as RawFrame[], facts: {}, stacks: {} } as Required<CrashRecord>;
  let frames = record.frames;
  for (const line of journal.toString('utf8', RECORD_AT, RECORD_AT + journal.readUInt32LE()).split('\n')) {
    const [tag, first, ...rest] = line.split(' ');
    if (tag === 'fault' && rest.at(-1) !== '-') record.access = rest.at(-1) as 'read';
    if (tag === 'fact') record.facts[first] = rest.join(' ');
    if (tag === 'stack') frames = record.stacks[first] = [];
    if (tag === 'frame') frames.push({ module: rest.slice(1).join(' '), offset: Number(first) });
  }
  return record;
}

/** What the checks make of a crash. */
export function recognise(exit: ExitInfo, isTarget: (module: string) => boolean) {
  const targetFrames = exit.record?.frames.filter(({ module }) => isTarget(module)) ?? [];
  const log = { ...exit, lines: exit.output.split('\n'), targetFrames };
  return CHECKS.map((check) => check.recognise?.(log)).find(Boolean);
}

/** Runs `body` in driver.cjs on a fixture, or on the binary at an absolute path. */
export function drive(fixture: string, body: string) {
  const target = fixture.startsWith('/') ? fixture : addonPath(fixture);
  const folder = scratch({ journal: Buffer.alloc(1 << 17) });
  const sanitizer = sanitizerOf([target]);
  const env = { ...sanitizer?.env, LD_PRELOAD: sanitizer?.preload.join(':') };
  const driver = join(import.meta.dirname, 'driver.cjs');
  const policy = buildPolicy({
    targets: [target],
    scratch: [folder],
    read: [driver, ...(sanitizer?.read ?? [])],
    write: [],
    env,
  });
  const script = ['--expose-gc', driver, target, body];
  const { file, args } = confinedCommand(PROBE, policy, script);
  const journal = openSync(join(folder, 'journal'), 'r+');
  const { signal, status, stdout, stderr } = spawnSync(file, args, {
    cwd: folder,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', journal],
  });
  closeSync(journal);
  const record = signal ? recordOf(readFileSync(join(folder, 'journal')), signal) : undefined;
  const exit: ExitInfo = { signal: signal ?? undefined, record, output: stderr, phase: 'call' };
  const diagnosis = recognise(exit, (module) => module === target);
  return { exit, diagnosis, status, stdout };
}

/** What `body` returns. Throws if the process does not live that long. */
export function survive(fixture: string, body: string): any {
  const { exit, diagnosis, status, stdout } = drive(fixture, body);
  if (status !== 0) throw new Error(`${exit.signal ?? status}: ${diagnosis?.message}\n${exit.output}`);
  return JSON.parse(stdout);
}
