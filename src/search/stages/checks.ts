import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf, sizeOf, withPrologue, type Seed } from '../../generate/slice.js';
import { callsOf, GUARDED, type Program } from '../../program/program.js';
import { crashOf, type Outcome } from '../../protocol/outcome.js';
import { runningTime } from '../../support/running-time.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { paired, partnersOf } from './checks-pairs.js';
import { leastServed, sideResult } from './side-stage.js';
import type { SideStage, StageContext, StageResult } from './stage.js';

const SEEDS_PER_BATCH = 12;
const ENTRIES_PER_BATCH = 6;
const PAIRS_PER_BATCH = 4;
/** Under `--calls` turns come by the count of slices, however much is waiting. */
const COUNTED_BATCHES = 4;
const MOST_ALIKE = 2;
const PATIENT_SLICES = 3;
const MOST_STALLS = 4;
/** Each failure costs a child, so an entry that fails in known ways has only so many of its programs run after one. */
const MOST_KNOWN_FAILURES = 6;
const PATIENCE_MS = 500;

interface Batch {
  surface: SurfaceState;
  programs: Program[];
  isRepeat: boolean;
}

/** Those that ran new code come first. Accepted ones are fewer and do more, and the plainest can be judged best. */
const urgency = (seed: Seed) =>
  (seed.newCode ? 2000 : 0) + (seed.accepted ? 1000 : 0) - sizeOf(programOf(seed));

const entryOf = (program: Program | undefined) => program && callsOf(program).at(-1)?.entry;

interface Pair {
  surface: SurfaceState;
  keeper: EntryState;
  partner: EntryState;
}

/** A partner that needs the keeper's call may never have been accepted. Its last refusal has got furthest. */
const seedOf = ({ properSeeds, seeds, slices }: EntryState) =>
  properSeeds[0] ?? (slices >= PATIENT_SLICES ? seeds.all.findLast(({ call }) => !call.self) : undefined);

const isReady = ({ keeper, partner }: Pair) =>
  keeper.properSeeds.length > 0 && !!seedOf(partner) && Math.max(keeper.stalls, partner.stalls) < MOST_STALLS;

const isMethod = ({ call }: Seed) => call.holder.kind === 'ref';

/** Gives each newly kept seed to the checks that examine a program by repeating it. */
export class ChecksStage implements SideStage {
  readonly name = 'checks';
  private readonly checked = new Map<EntryState, number>();
  private readonly undone: Batch[] = [];
  private readonly knownFailures = new Map<string | undefined, number>();
  private readonly keepers = new Set<EntryState>();
  private readonly timesChecked = new Map<string, number>();
  private readonly lookedPast = new Set<string>();
  private pairs: Pair[] = [];

  constructor(private readonly context: StageContext) {}

  priority(): number {
    return 2;
  }

  private get checks() {
    return this.context.session.executorConfig.checks.filter((check) => 'programsFor' in check);
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    const results: StageResult[] = [];
    while (results.length < (this.context.budget.isCounted ? COUNTED_BATCHES : 1)) {
      const batch = this.undone.shift() ?? this.nextBatch();
      if (!batch) break;
      results.push(await this.runBatch(executor, batch));
    }
    if (results.length === 0) return undefined;
    return results.reduce((all, one) => ({
      ...one,
      cost: all.cost + one.cost,
      gain: all.gain + one.gain,
      crashes: [...all.crashes, ...one.crashes],
    }));
  }

  private async runBatch(executor: Executor, batch: Batch): Promise<StageResult> {
    const began = runningTime();
    const { surface, programs, isRepeat } = batch;
    const { session, budget } = this.context;
    const timeoutMs = Math.min(session.options.timeoutMs, budget.isCounted ? Infinity : PATIENCE_MS);
    const reproducer = new ExecutorReproducer(executor, surface, timeoutMs);
    const outcome = await reproducer.run(programs, 'fork');
    this.noteKeepers(surface, outcome);
    const program = programs[outcome.run.index];
    const focus = entryOf(program);
    const facts = crashOf(outcome)?.exit.record?.facts ?? {};
    const check = this.checks.find(({ name }) => name === facts.detector);

    const sharper = (program && check?.sharper?.(program, facts)) ?? [];
    const sharp = sharper.length > 0 ? crashOf(await reproducer.run(sharper, 'fork')) : undefined;
    const origin = { surface: surface.name, program: sharp ? sharper[sharp.run.index] : program, focus };
    const result = sideResult(this.context, sharp ?? outcome, origin, began);
    if (crashOf(outcome)) {
      const failures = (this.knownFailures.get(focus) ?? 0) + Number(result.gain === 0);
      this.knownFailures.set(focus, failures);
      const goesOn = outcome.type === 'crash' && failures <= MOST_KNOWN_FAILURES;
      const rest = programs.slice(outcome.run.index + 1);
      const others = rest.filter((other) => entryOf(other) !== focus);
      const own = goesOn ? rest.filter((other) => entryOf(other) === focus) : [];
      const verdict = JSON.stringify([focus, crashOf(outcome)?.diagnosis.site, facts.threw]);
      const further = program && !this.lookedPast.has(verdict) && check?.further?.(program, facts);
      if (further) this.lookedPast.add(verdict);
      if (further) others.push(further);
      if (others.length + own.length > 0) this.undone.push({ ...batch, programs: [...others, ...own] });
    }
    return { ...result, isRepeat };
  }

  /** Whether it is one more way to make the same calls, of which one keeps things. Each such costs a search of memory. */
  private isAlike(seed: Seed): boolean {
    const entries = callsOf(programOf(seed)).map(({ entry }) => entry);
    const key = JSON.stringify([entries, seed.refusal]);
    const count = (this.timesChecked.get(key) ?? 0) + 1;
    this.timesChecked.set(key, count);
    const keeps = [...this.keepers].some(({ entry }) => entries.includes(entry.name));
    return keeps && !seed.newCode && count > MOST_ALIKE;
  }

  private noteKeepers(surface: SurfaceState, { run }: Outcome): void {
    for (const message of run.messages) {
      const keeper = message.type === 'keeps' && surface.entries.get(message.entry);
      if (!keeper || this.keepers.has(keeper)) continue;
      this.keepers.add(keeper);
      this.pairs.push(...partnersOf(surface, keeper).map((partner) => ({ surface, keeper, partner })));
    }
  }

  /** Those whose calls are both known by now. */
  private takePairs(surface: SurfaceState | undefined, most: number): Seed[] {
    // One that keeps things itself is seldom the one that releases them.
    this.pairs = this.pairs.filter(({ partner }) => !this.keepers.has(partner));
    const taken = this.pairs.filter((pair) => pair.surface === surface && isReady(pair)).slice(0, most);
    this.pairs = this.pairs.filter((pair) => !taken.includes(pair));
    return taken.map(({ keeper, partner }) => {
      const [first, second] = [keeper.properSeeds[0]!, seedOf(partner)!];
      const typeOf = (seed: Seed) =>
        isMethod(seed) && surface?.objects.typeOf(seed.call.holder, seed.handles);
      const sharesReceiver = !!typeOf(first) && typeOf(first) === typeOf(second);
      return paired(first, second, sharesReceiver, partner.signature.mostArguments);
    });
  }

  private nextBatch(): Batch | undefined {
    const { checks } = this;
    if (checks.length === 0) return undefined;
    const ready = leastServed(
      this.context.target,
      this.checked,
      ({ unchecked, stalls }) => unchecked.length > 0 && stalls < MOST_STALLS,
    );
    const surface = ready[0]?.surface ?? this.pairs.find(isReady)?.surface;
    const chosen = ready.filter((one) => one.surface === surface).slice(0, ENTRIES_PER_BATCH);
    const seeds = chosen.flatMap(({ state, count }) => {
      this.checked.set(state, count + 1);
      state.unchecked.sort((one, other) => urgency(one) - urgency(other));
      return state.unchecked
        .splice(-Math.ceil(SEEDS_PER_BATCH / chosen.length))
        .reverse()
        .filter((seed) => !this.isAlike(seed));
    });
    const pairs = this.takePairs(surface, PAIRS_PER_BATCH);
    const programs = [...seeds, ...pairs]
      .flatMap((seed): Program[] => [
        // The search guards only a share of its programs, and damage to the heap would spoil the trials.
        { ...programOf(seed), watch: GUARDED },
        ...checks.flatMap((check) => check.programsFor?.(seed) ?? []),
      ])
      .filter((program) => surface?.mayRun(program))
      .map((program) => withPrologue(surface?.cudaPrologue.steps, program));
    if (!surface) return undefined;
    const isRepeat = pairs.length === 0 && chosen.every(({ count }) => count > 1);
    return programs.length > 0 ? { surface, programs, isRepeat } : this.nextBatch();
  }
}
