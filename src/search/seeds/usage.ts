import { corpusKey } from '../corpus/corpus.js';
import type { Draft } from '../../mutate/draft.js';
import type { Brief } from '../../mutate/slice.js';
import { callsOf, type Program, type Surface } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { contentsOf } from '../../program/walk.js';
import { shortHash } from '../../support/short-hash.js';
import type { WrittenCall } from '../usage/written-calls.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { TargetState } from '../target-state.js';
import { programFrom } from './config-samples.js';
import { smallFileValues } from './sample-files.js';
import type { Strategy } from './strategy.js';

const MOST = { programsOfEntry: 600, writtenOfName: 40, dataFiles: 48, dataBytes: 16 * 1024 };
const WORD = /^[!-~]{1,32}$/;

/** Adds to a list by a key, up to `most` distinct items. The items wait there until they are taken. */
class DistinctLists<Item> {
  private readonly lists = new Map<string, { items: Item[]; seen: Set<string> }>();

  constructor(private readonly most: number) {}

  add(key: string, item: Item): void {
    const list = this.lists.get(key) ?? { items: [], seen: new Set<string>() };
    this.lists.set(key, list);
    const hash = shortHash(JSON.stringify(item));
    if (list.seen.size >= this.most || list.seen.has(hash)) return;
    list.seen.add(hash);
    list.items.push(item);
  }

  get(key: string): Item[] {
    return this.lists.get(key)?.items ?? [];
  }
}

/** What a package's README, examples and tests do with it. The stage of usage fills it. */
export class UsageSeeds implements Strategy {
  /** By name, since the search may not have come across the entry yet. */
  private readonly programs = new DistinctLists<Program>(MOST.programsOfEntry);
  private readonly written = new DistinctLists<Value[]>(MOST.writtenOfName);
  private readonly writtenGiven = new Map<EntryState, number>();

  addPrograms(surface: Surface, programs: Program[]): void {
    for (const program of programs) {
      const last = callsOf(program).at(-1);
      if (last) this.programs.add(corpusKey(surface, last.entry), program);
    }
  }

  addWritten(calls: WrittenCall[]): void {
    for (const { key, args } of calls) this.written.add(key, args);
  }

  /** The package's small data files become values that any entry may get. */
  addData({ surfaces }: TargetState, files: string[]): void {
    const values = smallFileValues(files, MOST.dataFiles, MOST.dataBytes);
    for (const { data } of surfaces) data.add(values);
  }

  propose(state: EntryState, surface: SurfaceState, { brief }: Draft): Program[] {
    const recorded = [...state.names]
      .flatMap((name) => this.programs.get(corpusKey(surface.name, name)).splice(0))
      .map((program) => surface.twins.inProgram(program));
    const programs = [...recorded, ...this.takeWritten(state, brief)];
    for (const program of programs) surface.objects.noteExample(program.steps);
    const texts = programs
      .flatMap(({ steps }) => contentsOf(steps.slice(-1)).values)
      .filter((value) => value.kind === 'string');
    state.words.add(texts.map(({ value }) => value).filter((text) => WORD.test(text)));
    return programs;
  }

  /** A written call fits each entry of its name. That of a member waits until there is a receiver. */
  private takeWritten(state: EntryState, { recipes, focus }: Brief): Program[] {
    const { key, owner } = state.entry;
    const receiver = recipes[focus.receivers[0] ?? '']?.[0];
    if (typeof key !== 'string' || (owner !== undefined && !receiver)) return [];
    const all = this.written.get(key);
    const from = this.writtenGiven.get(state) ?? 0;
    this.writtenGiven.set(state, all.length);
    return all.slice(from).map((args) => programFrom(args, state, receiver));
  }
}
