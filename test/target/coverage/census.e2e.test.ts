import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeCensus } from '../../../src/target/coverage/census.js';
import { sourceCoverageOf } from '../../../src/report/symbolize/source-coverage.js';
import { findTools } from '../../../src/report/symbolize/tools.js';
import { scratch } from '../../support/scratch.js';
import { compile } from './addons.js';
import { rig } from './rig.js';

const FUNCTIONS = 3000;
/** Three blocks in 256 bytes. */
const FUNCTION =
  '.cfi_startproc\ntest %edi,%edi\njz 1f\n.rept 25\nmovabs $1,%rax\n.endr\nnop\n1: ret\n.cfi_endproc';

test.skipIf(process.arch !== 'x64')(
  'a binary that is too large to count gets an estimate, and says what it lacks',
  async () => {
    const folder = scratch({
      'many.s': `.text\n.rept ${FUNCTIONS}\n${FUNCTION}\n.endr\n.section .note.GNU-stack\n`,
    });
    const { binaries } = rig(await compile('guided.c', '-g', join(folder, 'many.s'))).coverage;
    const [sampled] = takeCensus(binaries, 1000);
    const [counted] = takeCensus(binaries);
    expect(counted.blocks).toHaveLength(counted.total);
    expect(counted.total).toBeGreaterThan(3 * FUNCTIONS);
    expect(sampled.blocks).toBeUndefined();
    expect(sampled.total / counted.total).toBeCloseTo(1, 1);

    const { symbolizer } = findTools();
    expect((await sourceCoverageOf(sampled, new Map(), symbolizer, 60_000)).filesLeftOut).toMatch(
      /too large/,
    );
    expect((await sourceCoverageOf(counted, new Map(), symbolizer, 1)).filesLeftOut).toMatch(/in time/);
  },
);
