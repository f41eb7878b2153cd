// A process of its own, which loads no addon: `gpu-process.js PROBE look|hold [CUPTI]...`.
// It prints what it finds as JSON. With `hold` it keeps a context until its standard input ends.
import { createRequire } from 'node:module';
import type { CudaProbe } from '../../detect/checks/cuda/probe.js';

const [addon = '', mode, ...candidates] = process.argv.slice(2);
const probe = createRequire(import.meta.url)(addon) as CudaProbe;

const started = probe.cudaStart(mode === 'hold');
const cupti = 'failure' in started ? undefined : candidates.find((path) => probe.cudaObserve(path));
console.log(JSON.stringify({ ...started, cupti }));
if (mode === 'hold') process.stdin.resume();
