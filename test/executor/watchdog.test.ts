import { expect, test } from 'vitest';
import { parseStatus } from '../../src/executor/watchdog.js';

test('mapped files do not count as memory, unless the kernel does not tell them apart', () => {
  const total = 'VmRSS:\t900 kB\nThreads:\t7\n';
  expect(parseStatus(`${total}RssAnon:\t100 kB\nRssFile:\t780 kB\nRssShmem:\t20 kB\n`).memory).toBe(
    120 * 1024,
  );
  expect(parseStatus(total)).toMatchObject({ memory: 900 * 1024, threads: 7 });
});
