import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { expect, test } from 'vitest';
import { describeEnvironment } from '../../src/commands/fuzz/environment.js';

test('describes this machine and hashes the binaries', () => {
  const file = import.meta.filename;
  expect(
    describeEnvironment({ binaries: [file], sandbox: true, probe: false, detectors: ['signals'] }),
  ).toMatchObject({
    bindingFuzz: expect.stringMatching(/^\d+\.\d+\.\d+/),
    node: process.version,
    os: expect.stringContaining(os.release()),
    libc: expect.stringMatching(/^(glibc \d|musl)/),
    binaries: [{ path: file, sha256: execFileSync('sha256sum', [file], { encoding: 'utf8' }).slice(0, 64) }],
    sandbox: true,
    probe: false,
  });
});
