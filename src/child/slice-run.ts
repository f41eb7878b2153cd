// Runs the programs of one slice, until its count, its calls or its time are used.
import { programsOf } from '../mutate/programs.js';
import { hasAccepted, type Slice } from '../mutate/slice.js';
import type { Observer } from './observer.js';
import type { ProgramRunner } from './program-runner.js';
import type { Child } from './start.js';

/** Finalizers and timers wait for a turn of the event loop. */
const PROGRAMS_PER_BREATH = 512;
/** Once a slice has found something, the next can build on it, so this one goes on only a little longer. */
const PROGRAMS_AFTER_DISCOVERY = 300;
/** A slice that has had so many programs has seen what traces can show. */
const LONG = 2048;

/** Tracing costs several calls' time. It is dense at the start of a slice, where a short one ends. */
function isTraced({ fixed, headStart = 0 }: Slice, index: number): boolean {
  if (index < fixed.length || index + headStart < 96) return true;
  return (index & (index < LONG ? 7 : 255)) === 0;
}

export async function runSlice(
  { journal }: Child,
  programRunner: ProgramRunner,
  slice: Slice,
  observer: Observer,
): Promise<void> {
  const { runner } = programRunner;
  const programAt = programsOf(slice);
  // Only a trace tells that a refused call got further than the last.
  const isStuck = !hasAccepted(slice);
  let before = performance.now();
  const deadline = before + (slice.milliseconds ?? Infinity);
  runner.aimAt(slice.focus, observer.onRead);

  for (let index = slice.from, end = slice.count; index < end && runner.caller.calls < slice.calls; index++) {
    const generated = programAt(index);
    const setUp = programRunner.setUp(index, slice.prologue);
    if (setUp) await setUp;
    const traced = programRunner.traces && ((isStuck && index < LONG) || isTraced(slice, index));
    observer.begin();
    const pending = programRunner.executeFocus(index, generated, traced);
    if (pending) await pending;
    const isStudied = index < slice.fixed.length;
    observer.look(index, generated.program, runner.outcome, runner.before, { traced, isStudied });
    if ((index + 1 - slice.from) % PROGRAMS_PER_BREATH === 0) await runner.breathe();

    const now = performance.now();
    if (now - before > slice.slowMs && index > slice.from)
      journal.send({ type: 'slow', index, milliseconds: now - before });
    if (now > deadline) break;
    if (observer.discoveries > 0 && slice.yields) end = Math.min(end, 2 * index + PROGRAMS_AFTER_DISCOVERY);
    before = now;
  }
  observer.noteComparisons();
  observer.finish();
}
