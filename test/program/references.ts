import type { Program } from '../../src/program/program.js';
import { contentsOf, usedIds } from '../../src/program/walk.js';

/** What a schema cannot check: ids are distinct, results exist when they are used, and `done` is waited for. */
export function referenceFaults({ steps }: Program): string[] {
  const faults: string[] = [];
  const made = new Set<number>();
  for (const [at, step] of steps.entries()) {
    for (const id of usedIds([step])) if (!made.has(id)) faults.push(`step ${at} uses ${id} too early`);
    const hasDone = contentsOf([step]).values.some(({ kind }) => kind === 'done');
    if (hasDone && !(step.op === 'call' && step.wait === 'callback'))
      faults.push(`step ${at} has a misplaced done`);
    if (!('id' in step) || step.id < 0) continue;
    if (made.has(step.id)) faults.push(`step ${at} makes ${step.id} again`);
    made.add(step.id);
  }
  return faults;
}
