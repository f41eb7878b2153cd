// Tries the common formats wherever an entry takes text or bytes, and goes on with those that show something new.
import { fits, slotAt } from '../../mutate/arguments.js';
import { isDocument } from '../../mutate/documents.js';
import type { Draft } from '../../mutate/draft.js';
import type { Random } from '../../mutate/random.js';
import { programOf, type Brief, type Seed } from '../../mutate/slice.js';
import { Vocabulary } from '../learn/vocabulary.js';
import { changePlace, placesOf, type Path, type Spot } from '../../program/places.js';
import type { Program } from '../../program/program.js';
import { bytesIn, isContent, withContent, type Content } from '../../program/text.js';
import { VIEW_WIDTHS, type Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import type { Format } from '../formats/format.js';
import { allFormats } from '../formats/formats.js';
import type { SurfaceState } from '../surface-state.js';
import { MOST_PER_SLICE, type Strategy } from './strategy.js';

/** A string, buffer or file among the arguments of one of a seed's calls. */
interface Place {
  /** The same for that argument in every seed. */
  key: string;
  seed: Seed;
  step: number;
  path: Path;
  spot: Spot;
  value: Content;
}

interface Progress {
  /** For each place, the slice in which it was last probed, or Infinity once that was in an accepted call. */
  probed: Map<string, number>;
  /** How many samples each place has had of each format. */
  given: Map<string, number>;
  waiting: Program[];
  seen: WeakSet<Seed>;
  documents: Vocabulary<Value>;
  /** Apart from the documents, among which they would soon be lost. */
  samples: Vocabulary<Value>;
}

const MOST = { places: 16, documents: 1000, documentLength: 2048 };
const PER_SLICE = { samples: 32, documents: 24 };
/** A refused sample may reach new code in a parser of another format, so it earns only a few more. */
const SAMPLES_AFTER_REFUSAL = 3;
/** A refused call may have had another fault. Its place is probed again when the entry has had this many times the slices. */
const RETRY_FACTOR = 4;

function placesIn(seed: Seed): Place[] {
  return programOf(seed).steps.flatMap((call, step) =>
    call.op !== 'call'
      ? []
      : placesOf(call.args).flatMap(({ path, spot, value }) => {
          if (!isContent(value)) return [];
          if (value.kind === 'bytes' && (VIEW_WIDTHS[value.view] > 1 || value.backing)) return [];
          return { key: `${call.entry} ${path.join('.')} ${value.kind}`, seed, step, path, spot, value };
        }),
  );
}

const isInFocus = ({ seed, step }: Place) => step === seed.steps.length;

function programsWith(
  { seed, step, spot, value }: Place,
  format: Format,
  from: number,
  to: number,
): Program[] {
  const { steps } = programOf(seed);
  const call = steps[step];
  if (call?.op !== 'call') return [];
  const carrier: Content = value.kind === 'path' ? { kind: 'path', name: `data.${format.extension}` } : value;
  return format.samples.slice(from, to).flatMap((sample) => {
    if (value.kind === 'string' && typeof sample !== 'string') return [];
    const args = changePlace(call.args, spot, () => withContent(carrier, sample));
    return { steps: steps.with(step, { ...call, args }) };
  });
}

export class FormatSamples implements Strategy {
  private readonly formats = allFormats();
  /** Finds a sample by its bytes. */
  private readonly origins = new Map(
    this.formats.flatMap((format) =>
      format.samples.map((sample) => [Buffer.from(sample).toString('latin1'), format] as const),
    ),
  );
  private readonly progress = new Map<EntryState, Progress>();

  onAccepted(state: EntryState, seed: Seed): void {
    this.noteKept(this.progressOf(state), seed);
  }

  propose(state: EntryState, _surface: SurfaceState, { brief }: Draft): Program[] {
    const progress = this.progressOf(state);
    for (const seed of state.seeds.all) this.noteKept(progress, seed);
    // One place at a time, and only when nothing else waits, so that the ordinary search keeps most of each slice.
    if (progress.waiting.length === 0 && state.queued.length === 0) this.probe(progress, state.slices, brief);
    return progress.waiting.splice(0, MOST_PER_SLICE);
  }

  documents(state: EntryState, random: Random): Value[] {
    const { documents, samples } = this.progressOf(state);
    return [...samples.drawEvenly(PER_SLICE.samples, random), ...documents.draw(PER_SLICE.documents, random)];
  }

  private progressOf(state: EntryState): Progress {
    const progress = this.progress.get(state) ?? {
      probed: new Map(),
      given: new Map(),
      waiting: [],
      seen: new WeakSet(),
      documents: new Vocabulary(MOST.documents),
      samples: new Vocabulary(MOST.documents),
    };
    this.progress.set(state, progress);
    return progress;
  }

  /** A seed is kept because it showed something new. If it holds a sample, its place gets more of that format. */
  private noteKept({ seen, given, waiting, documents, samples }: Progress, seed: Seed): void {
    if (seen.has(seed)) return;
    seen.add(seed);
    for (const place of placesIn(seed)) {
      const bytes = bytesIn(place.value);
      if (!bytes || bytes.length > MOST.documentLength) continue;
      if (seed.accepted && isInFocus(place) && isDocument(place.value)) documents.add([place.value]);
      const format = this.origins.get(bytes.toString('latin1'));
      const key = `${place.key} ${format?.extension}`;
      const from = given.get(key);
      if (!format || from === undefined) continue;
      // Even a sample that shows nothing new by itself has parts to give.
      if (seed.accepted && isInFocus(place) && from < format.samples.length)
        samples.add(format.samples.map((sample) => withContent(place.value, sample)));
      const to = seed.accepted ? format.samples.length : from + SAMPLES_AFTER_REFUSAL;
      given.set(key, Math.max(from, to));
      waiting[seed.accepted ? 'unshift' : 'push'](...programsWith(place, format, from, to));
    }
  }

  private probe({ probed, given, waiting }: Progress, slices: number, { seeds, focus }: Brief): void {
    const isDue = ({ key, seed }: Place) => {
      const last = probed.get(key);
      if (last === undefined) return probed.size < MOST.places;
      return last !== Infinity && (seed.accepted || slices >= RETRY_FACTOR * (last + 1));
    };
    const isWellTyped = ({ call }: Seed) =>
      !call.self && placesOf(call.args).every(({ path, value }) => fits(value, slotAt(focus.params, path)));
    // The entry's own arguments go first, then those of accepted calls, then buffers, and then the shallow ones.
    const rank = (place: Place) =>
      (isInFocus(place) ? 0 : 100) +
      (place.seed.accepted ? 0 : 50) +
      (place.value.kind === 'bytes' ? 0 : 2) +
      place.path.length +
      place.seed.steps.length;
    // Of equals the latest, which has got furthest.
    const [place] = seeds
      .toReversed()
      .flatMap((seed) => {
        const due = placesIn(seed).filter(isDue);
        return due.length > 0 && isWellTyped(seed) ? due : [];
      })
      .sort((one, other) => rank(one) - rank(other));
    if (!place) return;
    probed.set(place.key, place.seed.accepted ? Infinity : slices);
    for (const format of this.formats) {
      given.set(`${place.key} ${format.extension}`, 1);
      waiting.push(...programsWith(place, format, 0, 1));
    }
  }
}
