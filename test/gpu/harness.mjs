import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');

export const fixture = (name) => join(ROOT, `test/gpu/fixture/build/Release/${name}.node`);
export const FAULTY = fixture('kernels');
export const FIXED = fixture('kernels_fixed');
export const EXAMPLE = join(ROOT, 'examples/cuda/build/Release/thin_cuda.node');

const work = mkdtempSync(join(tmpdir(), 'binding-fuzz-gpu-'));
process.on('exit', () => rmSync(work, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(work, 'run-'));

export function cli(...args) {
  return spawnSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], { cwd: work, encoding: 'utf8' });
}

export function fuzz(target, ...options) {
  const out = newFolder();
  const { status, stdout, stderr } = cli(target, '--require-gpu', '--seed', '1', '--out', out, ...options);
  assert.ok(status === 0 || status === 1, `status ${status}\n${stdout}${stderr}`);
  assert.ok(existsSync(join(out, 'report.json')), stdout + stderr);
  return { status, out, report: JSON.parse(readFileSync(join(out, 'report.json'), 'utf8')) };
}

/** The reports of runs with these seeds, made side by side. */
export const fuzzTogether = (target, seeds, ...options) =>
  Promise.all(
    seeds.map(async (seed) => {
      const out = newFolder();
      const args = [
        join(ROOT, 'dist/cli.js'),
        target,
        '--require-gpu',
        '--seed',
        seed,
        '--out',
        out,
        ...options,
      ];
      await new Promise((resolve) => execFile(process.execPath, args, { cwd: work }, resolve));
      return JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
    }),
  );

/** `entry kind` for each finding, without repeats. */
export function blamed({ findings }) {
  return [...new Set(findings.map((finding) => `${finding.function} ${finding.kind}`))].sort();
}
