import os from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeEnvironment } from '../../src/commands/fuzz/environment.js';
import { tempTree } from '../support/temp-tree.js';

const SHA256_OF_ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

test('describes this machine and hashes the binaries', () => {
  const file = join(tempTree({ 'a.node': 'abc' }), 'a.node');
  expect(
    describeEnvironment({ binaries: [file], sandbox: true, probe: false, detectors: ['signals'] }),
  ).toMatchObject({
    bindingFuzz: expect.stringMatching(/^\d+\.\d+\.\d+/),
    node: process.version,
    os: expect.stringContaining(os.release()),
    libc: expect.stringMatching(/^(glibc \d|musl)/),
    binaries: [{ path: file, sha256: SHA256_OF_ABC }],
    sandbox: true,
    probe: false,
  });
});
