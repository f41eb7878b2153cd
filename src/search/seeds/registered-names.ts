// A callback that is registered under a name runs only when a later text, such as a query, uses that name.
import type { Draft } from '../../mutate/draft.js';
import { pickSpan, replacedSpan, textOf } from '../../mutate/mutators/text-edits.js';
import type { Random } from '../../mutate/random.js';
import { spliced } from '../../mutate/recombine.js';
import type { Seed } from '../../mutate/slice.js';
import { outlineOf } from '../../program/outline.js';
import type { Program } from '../../program/program.js';
import { stringValue } from '../../program/value.js';
import { contentsOf } from '../../program/walk.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

const NAME = /^[a-z_]\w{0,31}$/i;
const MOST_REGISTRATIONS = 200;
const TRIES_OF_EACH = 12;
const LONGEST_TEXT = 400;

interface Registration {
  state: EntryState;
  seed: Seed;
  name: string;
  arities: number[];
}

/** The text with the name in place of a word, or called in place of a term. */
function mentioning(text: string, { name, arities }: Registration, random: Random): string | undefined {
  const outline = outlineOf(text);
  const isCalled = random.chance(0.7);
  const span = pickSpan(outline, isCalled ? ['call', 'number', 'quoted'] : ['word'], random);
  // An aggregate's step takes its total as well as the arguments.
  const count = Math.max(0, random.pick(arities) - Number(random.chance(0.3)));
  const args = Array.from({ length: count }, () => {
    const term = pickSpan(outline, ['number', 'quoted'], random);
    return term ? textOf(outline, term) : '1';
  });
  return span && replacedSpan(outline, span, isCalled ? `${name}(${args.join(', ')})` : name);
}

export class RegisteredNames implements Strategy {
  private readonly registrations: Registration[] = [];
  /** For each entry, how many tries it has had. They go through the registrations in order. */
  private readonly tries = new Map<EntryState, number>();

  onAccepted(state: EntryState, seed: Seed): void {
    const { call, handles } = seed;
    const [name] = call.args.flatMap((arg) =>
      arg.kind === 'string' && NAME.test(arg.value) ? arg.value : [],
    );
    if (name === undefined || call.self || handles.length === 0) return;
    const arities = contentsOf([call]).values.flatMap((value) =>
      value.kind === 'callback' ? (value.arity ?? 0) : [],
    );
    if (arities.length > 0 && this.registrations.length < MOST_REGISTRATIONS)
      this.registrations.push({ state, seed, name, arities });
  }

  *propose(state: EntryState, surface: SurfaceState, { random, brief }: Draft): Iterable<Program> {
    const texts = (brief.dictionary.documents ?? []).flatMap((value) =>
      value.kind === 'string' && value.value.length <= LONGEST_TEXT ? value.value : [],
    );
    const seed = texts.length > 0 && state.properSeeds.find(({ call }) => call.args[0]?.kind === 'string');
    if (!seed) return;
    for (let tried = this.tries.get(state) ?? 0; tried < TRIES_OF_EACH * this.registrations.length;) {
      const registration = this.registrations[Math.floor(tried / TRIES_OF_EACH)]!;
      this.tries.set(state, ++tried);
      if (surface.entries.get(registration.state.entry.name) !== registration.state) continue;
      const text = mentioning(random.pick(texts), registration, random);
      const call = text !== undefined && { ...seed.call, args: seed.call.args.with(0, stringValue(text)) };
      const program = call && spliced(registration.seed, { ...seed, call });
      if (program) yield program;
    }
  }
}
