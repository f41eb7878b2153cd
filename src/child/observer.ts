// Tells the supervisor of each program that showed something new.
import { isNativeError } from 'node:util/types';
import { sizeOf, type Slice } from '../mutate/slice.js';
import { ANSWER_KEYS } from '../protocol/answer-keys.js';
import type { Observation } from '../protocol/messages.js';
import { questionsIn } from '../protocol/trace.js';
import { describeValue } from '../program/describe.js';
import { placesOf, type Path } from '../program/places.js';
import type { Call, Program } from '../program/program.js';
import type { Value } from '../program/value.js';
import { hashText } from '../support/hash.js';
import { acceptedKeys, messageOf, refusalKey, withoutQuotedArguments } from './behaviour.js';
import type { CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import { harvestOf, type ProductFinder } from './products.js';
import type { Child } from './start.js';
import type { StepRunner } from './step-runner.js';

const MOST_OBSERVATIONS = 40;
const MOST_REFUSALS = 64;

export class Observer {
  /** How many programs showed a behaviour that was not known before, or reached new code. */
  discoveries = 0;
  private sent = 0;
  private blocks: number;
  private size = 0;
  private keys: number[] = [];
  private isNew = false;
  private reads: [Value, string][] = [];
  private readonly known: Map<number, number>;
  private readonly refusals = new Map<number, [string, number]>();

  constructor(
    private readonly child: Child,
    private readonly slice: Slice,
    private readonly instruments: Instruments,
    private readonly finder: ProductFinder,
  ) {
    this.known = new Map(slice.known);
    this.blocks = instruments.freshBlocks[0]!;
  }

  readonly onRead = (proxy: Value, key: string): void => {
    if (this.reads.length < 100) this.reads.push([proxy, key]);
  };

  private readonly see = (key: number): void => {
    const best = this.known.get(key);
    if (best === undefined ? this.slice.saturated : best <= this.size) return;
    this.known.set(key, this.size);
    this.keys.push(key);
    this.isNew ||= best === undefined;
  };

  /** `before` holds the counts when the focus was called: what earlier steps reached is not its merit. */
  look(
    index: number,
    program: Program,
    outcome: CallOutcome | undefined,
    traced: boolean,
    before: StepRunner['before'],
  ): void {
    if (outcome?.settled) this.judge(index, program, outcome, traced, before);
    if (this.reads.length > 0) this.reads = [];
    if (this.blocks === this.instruments.freshBlocks[0]) return;
    this.blocks = this.instruments.freshBlocks[0]!;
    this.child.journal.send({ type: 'owner', index });
  }

  private judge(
    index: number,
    program: Program,
    outcome: CallOutcome,
    traced: boolean,
    before: StepRunner['before'],
  ): void {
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
    if (trace) for (const question of questionsIn(trace)) this.see(hashText(question));
    for (const [, key] of this.reads) this.see(hashText(key));
    const isStudied = index < this.slice.fixed.length;
    // In a series a behaviour may be due to the calls before, which a seed would lack.
    if (this.slice.series && !newCode) this.forgetKeys();
    if (this.keys.length === 0 && !newCode && !isStudied) return;

    if (this.isNew || newCode) this.discoveries++;
    if (this.sent++ < MOST_OBSERVATIONS || newCode || this.isNew) {
      const { probe } = this.child;
      const given = [...outcome.args, outcome.receiver];
      const found = this.finder.find(call.entry, failed ? undefined : result, given);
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
        native: probe?.nativeCalls() === before.nativeCalls ? undefined : probe?.lastNative(),
        newCode,
      };
      this.child.journal.send(observation);
    }
    this.forgetKeys();
  }

  private forgetKeys(): void {
    if (this.keys.length > 0) this.keys = [];
    this.isNew = false;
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

  sendRefusals(): void {
    if (this.refusals.size > 0)
      this.child.journal.send({ type: 'refusals', counts: [...this.refusals.values()] });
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
