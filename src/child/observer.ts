// Tells the supervisor of each program that showed something new.
import { isNativeError } from 'node:util/types';
import { sizeOf, type Brief } from '../mutate/slice.js';
import { ANSWER_KEYS } from '../protocol/answer-keys.js';
import type { Observation } from '../protocol/messages.js';
import { describeValue } from '../program/describe.js';
import { placesOf, type Path } from '../program/places.js';
import type { Call, Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import { hashText } from '../support/hash.js';
import { acceptedKeys, messageOf, questionKeys, refusalKey, withoutQuotedArguments } from './behaviour.js';
import type { CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import { harvestOf, type ProductFinder } from './products.js';
import type { Child } from './start.js';
import type { StepRunner } from './step-runner.js';

const MOST_OBSERVATIONS = 40;
const MOST_REFUSALS = 64;
const MOST_COMPARISONS = 256;
/** To trim the owner of more would take too long. */
const MOST_NAMED_BLOCKS = 128;

interface Occasion {
  traced: boolean;
  /** It is told of even if it shows nothing new. */
  isStudied?: boolean;
  /** Its objects have had other calls, which a seed would lack. */
  hasHistory?: boolean;
  /** No call of its entry has been accepted on new objects. */
  wasRefused?: boolean;
}

export class Observer {
  /** How many programs showed a behaviour that was not known before, or reached new code. */
  discoveries = 0;
  private sent = 0;
  private blocks = 0;
  private size = 0;
  private keys: number[] = [];
  private isNew = false;
  private reads: [Value, string][] = [];
  private readonly known: Map<number, number>;
  private readonly refusals = new Map<number, [string, number]>();
  private readonly doubted = new Set<number>();
  private readonly comparisons = new Map<string, [string, string]>();

  constructor(
    private readonly child: Child,
    private readonly brief: Brief,
    private readonly instruments: Instruments,
    private readonly finder: ProductFinder,
    private readonly lane?: number,
  ) {
    this.known = new Map(brief.known);
  }

  readonly onRead = (proxy: Value, key: string): void => {
    if (this.reads.length < 100) this.reads.push([proxy, key]);
  };

  private readonly see = (key: number): void => {
    const best = this.known.get(key);
    if (best === undefined ? this.brief.saturated : best <= this.size) return;
    this.known.set(key, this.size);
    this.keys.push(key);
    this.isNew ||= best === undefined;
  };

  /** Before each program. */
  begin(): void {
    this.blocks = this.instruments.freshBlocks[0]!;
  }

  /**
   * `before` holds the counts when the focus was called: what earlier steps reached is not its merit.
   * Gives what it has told, or `doubted` for a new behaviour that may be due to the history.
   */
  look(
    index: number,
    program: Program,
    outcome: CallOutcome | undefined,
    before: StepRunner['before'],
    occasion: Occasion,
  ): Observation | 'doubted' | undefined {
    const seen = outcome?.settled ? this.judge(index, program, outcome, before, occasion) : undefined;
    if (this.keys.length > 0) this.keys = [];
    if (this.reads.length > 0) this.reads = [];
    this.isNew = false;
    const owned = this.instruments.freshBlocks[0]! - this.blocks;
    const blocks =
      owned > 0 && owned <= MOST_NAMED_BLOCKS ? this.instruments.coverage?.lastHits(owned) : undefined;
    if (owned > 0) this.child.journal.send({ type: 'owner', index, blocks });
    this.begin();
    return seen;
  }

  private judge(
    index: number,
    program: Program,
    outcome: CallOutcome,
    before: StepRunner['before'],
    { traced, isStudied, hasHistory, wasRefused }: Occasion,
  ): Observation | 'doubted' | undefined {
    const newCode = this.instruments.freshBlocks[0] !== before.blocks;
    const { call, answer, reply } = outcome;
    // By Node's custom a callback's first argument is the error.
    const failed = outcome.threw || (answer !== undefined && isNativeError(answer[0]));
    const result = answer && !outcome.threw ? answer : outcome.result;
    const refusal = failed ? messageOf(outcome.threw ? result : answer![0]) : undefined;
    this.size = sizeOf(program);
    if (refusal === undefined) acceptedKeys(call, result, this.see);
    else this.see(this.countRefusal(refusal, call));
    if (answer) this.see(ANSWER_KEYS.awaited[failed ? 'error' : 'result']);
    else if (reply?.first && !failed) this.see(ANSWER_KEYS.other[reply.first]);
    // The search still builds on such a call: what it returned and the work that it started are real.
    if (!failed && reply?.message !== undefined) this.countRefusal(reply.message, call);
    const trace = traced ? this.child.journal.readTrace() : undefined;
    if (trace) for (const key of questionKeys(trace)) this.see(key);
    for (const [, key] of this.reads) this.see(hashText(key));
    if (this.keys.length === 0 && !newCode && !isStudied) return undefined;
    const isEnabled = hasHistory && wasRefused && !failed;
    if (isEnabled || (hasHistory && !newCode)) {
      const doubted = this.doubt();
      if (doubted && isEnabled) this.child.journal.send({ type: 'enabled', index });
      return doubted;
    }

    if (this.isNew || newCode) this.discoveries++;
    if (this.sent++ >= MOST_OBSERVATIONS && !newCode && !this.isNew) return undefined;
    const { probe } = this.child;
    const isSeed =
      !call.self && call === program.steps.at(-1) && program.steps.every(({ op }) => op !== 'gc');
    const given = [...outcome.args, outcome.receiver];
    const found = this.finder.find(call.entry, failed ? undefined : result, given, isSeed);
    const observation: Observation = {
      type: 'observation',
      index,
      keys: this.keys,
      refusal,
      trace,
      reads: this.pathsOfReads(call),
      ...found,
      products: failed ? [] : [...found.products, ...this.finder.findWritten(call, given)],
      harvest: failed ? [] : [...found.harvest, ...writtenArguments(call, given)],
      scalars: scalarResults(call, outcome.args),
      gavePromise: outcome.gavePromise,
      calledBack: answer !== undefined,
      answeredLate: reply?.isLate && reply.first === 'result',
      native: probe?.nativeCalls() === before.nativeCalls ? undefined : probe?.lastNative(),
      newCode,
    };
    return this.child.journal.send(observation) ? observation : undefined;
  }

  /** Each behaviour is doubted once, and stays unknown until a call without history shows it. */
  private doubt(): 'doubted' | undefined {
    const fresh = this.keys.filter((key) => !this.doubted.has(key));
    for (const key of this.keys) {
      this.doubted.add(key);
      this.known.delete(key);
    }
    return fresh.length > 0 ? 'doubted' : undefined;
  }

  private countRefusal(message: string, call: Call): number {
    const key = refusalKey(withoutQuotedArguments(message, call));
    const counted = this.refusals.get(key);
    if (counted) counted[1]++;
    else if (this.refusals.size < MOST_REFUSALS) this.refusals.set(key, [message, 1]);
    // An error that quotes its argument would otherwise be new each time.
    else return 0;
    return key;
  }

  private pathsOfReads({ args }: Call): Path[] {
    const places = this.reads.length > 0 ? placesOf(args) : [];
    return this.reads.flatMap(([proxy, key]): Path[] => {
      const place = places.find(({ value }) => value === proxy);
      return place ? [[...place.path, key]] : [];
    });
  }

  /** Takes the operands that the addon has compared since this was last called, for any entry. */
  noteComparisons(): void {
    for (const pair of this.instruments.coverage?.takeComparisons() ?? [])
      if (this.comparisons.size < MOST_COMPARISONS) this.comparisons.set(String(pair), pair);
  }

  finish(): void {
    const { refusals, comparisons, lane, child } = this;
    if (refusals.size > 0) child.journal.send({ type: 'refusals', lane, counts: [...refusals.values()] });
    if (comparisons.size > 0)
      child.journal.send({ type: 'comparisons', lane, pairs: [...comparisons.values()] });
  }
}

function scalarResults({ args }: Call, values: unknown[]): Observation['scalars'] {
  return values.flatMap((value, position): [number, Value][] => {
    const isScalar = value === null || ['undefined', 'boolean', 'number', 'bigint'].includes(typeof value);
    return isScalar && args[position]?.kind === 'ref' ? [[position, describeValue(value)]] : [];
  });
}

/** Buffers that the call filled are results too. */
function writtenArguments(call: Call, given: unknown[]): Value[] {
  return call.args.flatMap((arg, position) => {
    const [now] = arg.kind === 'bytes' ? harvestOf(given[position]) : [];
    const changed =
      now?.kind === 'bytes' &&
      arg.kind === 'bytes' &&
      !now.fill.startsWith(arg.fill.slice(0, now.fill.length) || '00');
    return changed && now.fill !== '' ? [now] : [];
  });
}
