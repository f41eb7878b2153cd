// One entry, and all that the search knows of it.
import type { Seed } from '../mutate/slice.js';
import { StoredOwners } from './corpus/stored-owners.js';
import { Alternatives } from './learn/alternatives.js';
import { SeedStore } from './learn/seeds.js';
import { signatureText } from './learn/signature-text.js';
import { CudaCalls } from './learn/cuda-calls.js';
import { LearnedSignature } from './learn/signature.js';
import { Triggers } from './learn/triggers.js';
import { Vocabulary } from './learn/vocabulary.js';
import type { Entry } from '../program/entry.js';
import type { Program } from '../program/program.js';
import type { Signature } from '../program/shape.js';
import type { Selection } from '../target/select.js';
import { Obstacle } from './obstacle.js';
import { OTHER_SHARD } from './partition.js';
import type { Overload } from '../target/target.js';

const MOST_REFUSALS = 64;
const MOST_SUSPECTS = 8;

export interface Owner {
  program: Program;
  /** Those that it owns. Absent where they are many, and once it has been trimmed. */
  blocks?: number[];
}

export class EntryState {
  readonly entry: Entry;
  readonly signature: LearnedSignature;
  /** Set when some of its overloads are deprecated and must be left alone. */
  readonly overloads: { live: Signature[]; deprecated: Signature[] } | undefined;
  /** The declared overloads that the search may follow. */
  readonly declared: Overload[];
  /** Its own, and those that it has on the objects of other makers. */
  readonly names = new Set<string>();
  readonly seeds = new SeedStore();
  /** Together they reach all that the entry's programs were first to reach, in whichever step. */
  readonly owners: Owner[] = [];
  readonly stored = new StoredOwners();
  readonly obstacle = new Obstacle();
  readonly cuda = new CudaCalls();
  readonly triggers = new Triggers();
  readonly numbers = new Vocabulary<number>(200);
  readonly words = new Vocabulary<string>(300);
  readonly alternatives = new Alternatives();
  readonly tokens = new Vocabulary<string>(300);
  readonly comparisons = new Vocabulary<[string, string]>(100);
  /** Programs from strategies, which wait for a slice with room for them. */
  readonly queued: Program[] = [];
  /** Kept programs that the stage of checks has yet to examine. */
  unchecked: Seed[] = [];
  /** Programs that gave a sign of a fault. The checks examine them first, and also once the search is over. */
  readonly suspects: Seed[] = [];
  private suspected = 0;
  private readonly refusals = new Map<string, number>();

  calls = 0;
  accepted = 0;
  blocks = 0;
  slices = 0;
  /** How many programs its slices have run. */
  programs = 0;
  /** How many slices in a row have shown nothing new. */
  slicesWithoutGain = 0;
  /** How many slices in a row have ended in a crash. */
  crashesInRow = 0;
  slicesSinceCrash = Infinity;
  /** Its last slice died in its own call, or in one that this seems to need. */
  isBlocked = false;
  /** How often it has ended a loop. That fades with each one that it survives. */
  loopDeaths = 0;
  /** Above 1 where it does the native work of other entries too, and so needs their time. */
  timeFactor = 1;
  /** How often the watchdog has stopped it. */
  stalls = 0;
  /** How long the slice took in which it first accepted a call. */
  paceMs = 0;
  /** One of its crashes could not be repeated, and may have come from what its child had run before. */
  needsFreshChild = false;
  /** A program that takes longer is avoided. */
  slowMs = 30;
  /** It crashed, and triage had no time for that, so it has not passed. */
  hasUntriagedCrash = false;
  /** Even a call that such an entry survives may have done damage. */
  writesOutOfBounds = false;
  /** It got as far as CUDA on a machine without a GPU. */
  needsGpu = false;
  /** One of its own calls, accepted or not, has run a function of the binary. */
  callsNative = false;
  /** With `--since`: no other entry has come nearer to some changed function. */
  reachesChange = false;
  /** With `--since`: how likely its name makes that, before any call. The least is the likeliest. */
  changeRank = Infinity;
  /** What its slices and lanes have cost. */
  spent = 0;
  /** A script of `--examples` died in it. */
  isNamedByScript = false;
  givesPromise = false;
  callsBack = false;
  /** The binary's functions that it runs. */
  readonly natives = new Set<string>();

  /** `hidden`: it is listed on the other surface, and here it only helps. */
  constructor(
    readonly selection: Omit<Selection, 'skipped'> & { skipped: string | null; hidden: boolean },
    includeDeprecated: boolean,
    usesDeclarations: boolean,
  ) {
    this.entry = selection.entry;
    this.names.add(this.entry.name);
    const all = selection.declared?.overloads ?? [];
    const deprecated = includeDeprecated ? [] : all.filter((overload) => overload.deprecated);
    const live = all.filter((overload) => !deprecated.includes(overload));
    const bare = ({ params, rest }: Signature) => ({ params, rest });
    this.overloads =
      deprecated.length > 0 && live.length > 0
        ? { live: live.map(bare), deprecated: deprecated.map(bare) }
        : undefined;
    this.declared = usesDeclarations ? live : [];
    this.signature = new LearnedSignature(this.entry, this.declared);
    this.words.add(this.entry.words ?? []);
  }

  get isFuzzed(): boolean {
    return this.selection.role === 'fuzz';
  }

  /** Left to another shard, or out by `--only`. A part of the time still goes to it, since it may prepare a state. */
  get isLeftOut(): boolean {
    const { role, skipped, hidden } = this.selection;
    return role === 'helper' && skipped !== null && !hidden;
  }

  /** Whether this run reports a crash in it. Its own shard may never make the calls that led there. */
  get isAnsweredFor(): boolean {
    return (
      this.isFuzzed || this.isNamedByScript || (this.isLeftOut && this.selection.skipped === OTHER_SHARD)
    );
  }

  get hasOwnersQueued(): boolean {
    return this.queued.some((program) => this.stored.unreplayed.has(program));
  }

  /** The accepted calls on a proper receiver, those that answered first, and of them the smallest. */
  get properSeeds(): Seed[] {
    return this.seeds.accepted
      .filter(({ call }) => !call.self)
      .sort((one, other) => Number(!one.call.wait) - Number(!other.call.wait));
  }

  /** Has the checks examine a program that need not be worth keeping. */
  suspect({ steps }: Program): void {
    const call = steps.at(-1);
    if (call?.op !== 'call' || this.suspected++ >= MOST_SUSPECTS) return;
    this.suspects.push({ steps: steps.slice(0, -1), call, handles: [], accepted: true, weight: 1 });
  }

  countRefusal(message: string, count: number): void {
    const before = this.refusals.get(message);
    if (before !== undefined || this.refusals.size < MOST_REFUSALS)
      this.refusals.set(message, (before ?? 0) + count);
  }

  get commonestRefusal(): string | undefined {
    return [...this.refusals].sort((one, other) => other[1] - one[1])[0]?.[0];
  }
}

export function shownSignature({ signature, calls, selection, entry }: EntryState): string | null {
  const isKnown = calls > 0 || selection.declared !== undefined || entry.parameters !== undefined;
  return isKnown && entry.accessor?.set !== false ? signatureText(signature.params) : null;
}
