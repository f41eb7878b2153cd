// The frame of a script whose calls run in worker threads.
import type { Workers } from './program.js';

export const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

const READY = "parentPort.postMessage('terminate me');";

const IN_WORKER: Record<Workers['end'], string[]> = {
  return: ['await calls();'],
  idle: ['await calls();', READY, 'setInterval(() => {}, 1000);'],
  pending: ['await calls();', READY, 'for (;;);'],
  busy: ['await calls();', READY, 'for (;;) await calls();'],
  loading: [READY, 'await calls();'],
};

const ENDS: Record<Workers['end'], string> = {
  return: 'then ending',
  idle: 'then terminated',
  pending: 'terminated before the work is done',
  busy: 'over and over until terminated',
  loading: 'terminated while the addon loads',
};

/** `calls` also load the addon. */
export function withWorkers(calls: string[], { count, rounds, end, main }: Workers): string[] {
  const lot =
    count > 1 ? `await Promise.all(Array.from({ length: ${count} }, inWorker));` : 'await inWorker();';
  const inMain = main ? ['await calls();'] : [];
  return [
    "const { Worker, isMainThread, parentPort } = require('node:worker_threads');",
    'async function calls() {',
    ...indent(calls),
    '}',
    'const inWorker = () => new Promise((resolve) => {',
    '  const worker = new Worker(__filename);',
    "  worker.on('message', () => worker.terminate()).on('error', () => {}).on('exit', resolve);",
    '});',
    'async function main() {',
    ...indent([
      ...inMain,
      rounds > 1 ? `for (let round = 0; round < ${rounds}; round++) ${lot}` : lot,
      ...inMain,
    ]),
    '}',
    'async function work() {',
    ...indent(IN_WORKER[end]),
    '}',
    'isMainThread ? main() : work();',
  ];
}

/** The same for a reader, as a comment below the calls. */
export function describeWorkers({ count, rounds, end, main }: Workers): string {
  const threads = count > 1 ? `${count} worker threads at once` : 'a worker thread';
  const where = `${threads}${rounds > 1 ? `, ${rounds} times in turn` : ''}, ${ENDS[end]}`;
  return main ? `// …in the main thread, in ${where}, and in the main thread again` : `// …all in ${where}`;
}
