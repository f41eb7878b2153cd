// Gives errands their share of the search, and runs them.
import { callsOf } from '../../program/program.js';
import type { Executor } from '../../executor/executor.js';
import type { Log } from '../../support/log.js';
import { Reproducer } from '../../executor/reproducer.js';
import type { Budget } from '../budget.js';
import type { Errands } from './checks.js';
import type { Search, SearchHooks } from '../search.js';

/** The share of the search that errands get: by time, or else by count. */
const ERRAND_SHARE = 0.15;
const SLICES_PER_ERRAND = 3;
const CHECK_PATIENCE_MS = 500;

export class ErrandRunner {
  private spentMs = 0;
  /** How many slices had run when the last errand was due. */
  private lastSlice = 0;

  constructor(
    private readonly errands: Errands,
    private readonly search: Search,
    private readonly budget: Budget,
    private readonly log: Log,
    private readonly onCrash: SearchHooks['onCrash'],
  ) {}

  /** False when none is due. */
  async run(executor: Executor, callMs: number): Promise<boolean> {
    const { budget, search } = this;
    const since = search.slices - this.lastSlice;
    const isDue = budget.isCounted
      ? since >= SLICES_PER_ERRAND
      : since > 0 && this.spentMs < ERRAND_SHARE * budget.searchMs;
    if (!isDue || search.scheduler.isSweeping) return false;
    this.lastSlice = search.slices;
    const errand = this.errands.next();
    if (!errand) return false;
    const began = performance.now();
    const { surface, programs } = errand;
    const isEnding = programs[0]?.ending !== undefined;
    const reproducer = new Reproducer(
      executor,
      surface.context,
      isEnding || budget.isCounted ? callMs : Math.min(callMs, CHECK_PATIENCE_MS),
    );
    const outcome = await (isEnding ? reproducer.script(programs[0]!) : reproducer.batch(programs));
    const index = isEnding ? 0 : (outcome?.run.index ?? 0);
    const program = programs[index];
    const entry = isEnding || !program ? undefined : callsOf(program).at(-1)?.entry;
    if (outcome && !isEnding) this.errands.putBack(errand, index);
    // Repetition makes a program slow or greedy that is not, and an addon may keep a process alive by design.
    if (outcome && program && !outcome.exit.limit && outcome.exit.phase !== 'load')
      this.onCrash(surface, { program, outcome }, entry);
    this.spentMs += performance.now() - began;
    this.log.debug(
      {
        entry,
        ending: program?.ending,
        ms: Math.round(performance.now() - began),
        died: outcome?.diagnosis.kind ?? false,
      },
      'errand',
    );
    return true;
  }
}
