// The strategies: ways to propose programs that chance would seldom put together. Slices run them as they are.
import type { ExecutorConfig } from '../executor/executor-config.js';
import type { Executor } from '../executor/executor.js';
import { Draft } from '../mutate/draft.js';
import { featuresOf } from '../mutate/features.js';
import type { Random } from '../mutate/random.js';
import type { Seed, Slice } from '../mutate/slice.js';
import { callsOf, type Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import type { Earnings } from './earnings.js';
import type { EntryState } from './entry-state.js';
import type { Candidate } from './priors.js';
import { Chains } from './seeds/chains.js';
import { ConfigSamples } from './seeds/config-samples.js';
import { CudaChains } from './seeds/cuda-chains.js';
import { DeclaredCalls } from './seeds/declared-calls.js';
import { ForeignReceivers } from './seeds/foreign-receivers.js';
import { FormatSamples } from './seeds/format-samples.js';
import { SiblingValues } from './seeds/sibling-values.js';
import { SlimmerCalls } from './seeds/slimmer-calls.js';
import { Splices } from './seeds/splices.js';
import { MOST_OF_BACKLOG, MOST_PER_SLICE, type Strategy } from './seeds/strategy.js';
import { SwappedWords } from './seeds/swapped-words.js';
import type { TargetState } from './target-state.js';

/**
 * - `at once`: all that it proposes goes into the slice.
 * - `queued`: all of it waits in the entry's queue, of which each slice takes some.
 * - `paced`: it may have more than there is time for, and gets turns as fast as the entry gets through its programs.
 */
export type StrategyRow = [name: string, pace: 'at once' | 'queued' | 'paced', strategy: Strategy | false];

/** `fed` are those that the rest of the run has programs for. */
export function strategyRows(
  { techniques, checks, cuda }: ExecutorConfig,
  fed: Record<'corpus' | 'usage' | 'publicRetries' | 'siblingTriggers', Strategy | false>,
): StrategyRow[] {
  return [
    ['config samples', 'at once', new ConfigSamples()],
    [
      'cuda chains',
      'at once',
      !!cuda?.gpu?.cupti && new CudaChains(checks.some(({ guard }) => guard === 'bytes')),
    ],
    ['corpus', 'queued', fed.corpus],
    ['slimmer calls', 'queued', new SlimmerCalls()],
    ['usage', 'queued', fed.usage],
    ['public retries', 'queued', fed.publicRetries],
    ['format samples', 'at once', techniques.includes('formats') && new FormatSamples()],
    ['sibling triggers', 'paced', fed.siblingTriggers],
    ['declared calls', 'paced', new DeclaredCalls()],
    ['chains', 'paced', new Chains()],
    ['sibling values', 'paced', new SiblingValues()],
    ['splices', 'paced', new Splices()],
    ['swapped words', 'paced', new SwappedWords()],
    ['foreign receivers', 'paced', new ForeignReceivers()],
  ];
}

/** Of an entry's programs, at most this share is paced, after a few to start with. */
const PACED = { share: 0.5, first: 4 };

interface Row {
  name: string;
  pace: StrategyRow[1];
  strategy: Strategy;
}

function isAvoided(program: Program, { avoid, focus }: Slice): boolean {
  const call = avoid.length > 0 ? callsOf(program).at(-1) : undefined;
  return !!call && featuresOf(program, call, focus.params).some((feature) => avoid.includes(feature));
}

/** Stored owners hold up the search, so a slice takes as many as it can. */
function takeQueued({ queued, stored: { unreplayed } }: EntryState): Program[] {
  const owners = queued.slice(0, MOST_OF_BACKLOG).findLastIndex((program) => unreplayed.has(program)) + 1;
  const backlog = queued.length > MOST_OF_BACKLOG ? MOST_OF_BACKLOG : 0;
  return queued.splice(0, Math.max(MOST_PER_SLICE, owners || backlog));
}

export class Strategies {
  private readonly rows: Row[];
  private readonly paced = new Map<EntryState, number>();

  constructor(
    rows: StrategyRow[],
    private readonly earnings: Pick<Earnings, 'noteProposed'>,
  ) {
    this.rows = rows.flatMap(([name, pace, strategy]) => (strategy ? { name, pace, strategy } : []));
  }

  async load(target: TargetState, executor: Executor): Promise<void> {
    for (const { strategy } of this.rows) await strategy.load?.(target, executor);
  }

  onAccepted(state: EntryState, seed: Seed): void {
    for (const { strategy } of this.rows) strategy.onAccepted?.(state, seed);
  }

  documents(state: EntryState, random: Random): Value[] | undefined {
    return this.rows.find(({ strategy }) => 'documents' in strategy)?.strategy.documents!(state, random);
  }

  close(): void {
    for (const { strategy } of this.rows) strategy.close?.();
  }

  /** The programs for a slice that has none yet. One beside the GPU, or a plain one on it, asks only some strategies. */
  propose(candidate: Candidate, slice: Slice, card?: 'off' | 'plain'): Program[] {
    const { surface, state } = candidate;
    const draft = new Draft(slice);
    draft.random.restart(slice.seed, -1);
    // What is dear is drawn as rarely as late in a slice.
    draft.index = 10_000;
    const asked = this.rows.filter(({ strategy }) => !card || !!strategy.needsCard === (card === 'plain'));
    const programs: Program[] = [];
    for (const [at, row] of asked.entries()) {
      if (row.pace === 'paced') continue;
      (row.pace === 'queued' ? state.queued : programs).push(...this.programsOf(row, candidate, draft));
      if (row.pace === 'queued' && asked[at + 1]?.pace !== 'queued') programs.push(...takeQueued(state));
    }
    const paced = asked.filter(({ pace }) => pace === 'paced');
    const given = this.paced.get(state) ?? 0;
    const room = Math.min(MOST_PER_SLICE, Math.floor(PACED.first + PACED.share * state.programs) - given);
    // Most are proposed only once, so a suspicion drops them only where they may stall.
    const taken = this.inTurns(paced, candidate, draft, state.queued.length > 0 ? 0 : room).filter(
      (program) => !(state.stalls > 0 && isAvoided(program, slice)),
    );
    this.paced.set(state, given + taken.length);
    return [...programs, ...taken].filter((program) => surface.mayRun(program));
  }

  private inTurns(rows: Row[], candidate: Candidate, draft: Draft, room: number): Program[] {
    const all = room > 0 ? rows.map((row) => this.programsOf(row, candidate, draft)) : [];
    const first = candidate.state.slices % all.length;
    const turns = [...all.slice(first), ...all.slice(0, first)];
    const programs: Program[] = [];
    for (let turn = turns.shift(); turn && programs.length < room; turn = turns.shift()) {
      const next = turn.next();
      if (next.done) continue;
      programs.push(next.value);
      turns.push(turn);
    }
    return programs;
  }

  private *programsOf(
    { name, strategy }: Row,
    { state, surface }: Candidate,
    draft: Draft,
  ): Generator<Program> {
    for (const program of strategy.propose(state, surface, draft)) {
      this.earnings.noteProposed(program, name);
      yield program;
    }
  }
}
