import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { SAMPLES, compile } from '../target/coverage/addons.js';
import { AMPLE_TIMEOUT, blamed, findingOf, fuzz, fuzzThoroughly } from '../support/cli.js';
import { runNode } from '../support/process.js';

const GUIDED = ['control', 'readHeader', 'setFilter', 'setMode'];

describe.skipIf(process.arch !== 'x64').concurrent('coverage of a stripped binary', () => {
  let addon: string, twin: string;
  beforeAll(async () => {
    [addon, twin] = await Promise.all([compile('guided.c'), compile('guided.c', '-DFIXED=1')]);
  });

  test('a header, a constant and two mode names fall, and each script dies in plain Node', async () => {
    const { report, out } = await fuzzThoroughly(addon, 8000);
    expect(blamed(report)).toEqual(GUIDED);
    for (const entry of GUIDED)
      expect((await runNode([join(out, findingOf(report, entry).repro)])).signal, entry).toBe('SIGFPE');
  });

  test('a sample file leads to the fault behind a hash', async () => {
    const { report } = await fuzz(addon, 100_000, ['--only', 'openArchive', '--samples', SAMPLES]);
    expect(findingOf(report, 'openArchive').kind).toBe('arithmetic');
  });

  test('without coverage the header holds', async () => {
    const { report } = await fuzz(addon, 50_000, ['--only', 'readHeader', '--without', 'coverage']);
    expect(report.findings).toEqual([]);
    expect(report.totals.accepted).toBeGreaterThan(0);
  });

  test('the twin gives no finding, and its run repeats exactly', async () => {
    const run = () => fuzz(twin, 50_000, ['--timeout', AMPLE_TIMEOUT, '--samples', SAMPLES]);
    const [first, second] = [await run(), await run()];
    expect({ status: first.status, findings: first.report.findings }).toEqual({ status: 0, findings: [] });
    expect(second.report.functions).toEqual(first.report.functions);
  });
});
