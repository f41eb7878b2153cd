import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { chunksOf, containerOf } from '../../../src/mutate/mutators/containers.js';
import { isDocument } from '../../../src/mutate/documents.js';
import type { Seed } from '../../../src/mutate/slice.js';
import { callsOf, type Program } from '../../../src/program/program.js';
import { bytesIn, withContent, type Content } from '../../../src/program/text.js';
import { numberValue, stringValue, type Value } from '../../../src/program/value.js';
import { allFormats } from '../../../src/search/formats/formats.js';
import { FormatSamples } from '../../../src/search/seeds/format-samples.js';
import type { SurfaceState } from '../../../src/search/surface-state.js';
import { buffer, call, exported, ref, sliceFor } from '../../mutate/slices.js';
import { stateOf } from '../states.js';

const FORMATS = allFormats();
const SURFACE = { mayRun: () => true } as unknown as SurfaceState;
const samplesOf = (name: string) => FORMATS.find(({ extension }) => extension === name)!.samples;

const seedOf = ({ steps }: Program, accepted = true): Seed => ({
  steps: steps.slice(0, -1),
  call: callsOf({ steps }).at(-1)!,
  handles: [],
  accepted,
  weight: 1,
});
const parsing = (...args: Value[]): Program => ({ steps: [call(0, 'parse', ...args)] });
const firstArgument = (program: Program) => callsOf(program)[0].args[0] as Content;
const texts = (programs: Program[]) => programs.map((program) => String(bytesIn(firstArgument(program))));

function searchFrom(seed: Seed) {
  const [source, state] = [new FormatSamples(), stateOf(exported('parse'))];
  return {
    source,
    state,
    take: () => source.propose(state, SURFACE, { brief: sliceFor({ entry: state.entry }, [seed]) }),
  };
}

test('the samples that Node can read are valid', () => {
  for (const sample of samplesOf('json')) JSON.parse(String(sample));
  for (const sample of samplesOf('gz')) gunzipSync(sample);
  for (const sample of [...samplesOf('png'), ...samplesOf('wav')]) {
    const repaired = Buffer.from(sample);
    const container = containerOf(repaired)!;
    container.repair!(repaired, chunksOf(repaired, container));
    expect(repaired).toEqual(sample);
  }
});

test('the mutators take every sample for a document', () => {
  const samples = FORMATS.flatMap((format): (string | Buffer)[] => format.samples);
  expect(samples.filter((sample) => !isDocument(withContent(buffer(0) as Content, sample)))).toEqual([]);
});

test.each<[string, Value, number]>([
  ['a number', numberValue(1), 0],
  ['a string', stringValue('a'), 8],
  ['a buffer', buffer(1), 12],
  ['a buffer among options', { kind: 'object', fields: [{ key: 'code', value: buffer(1) }] }, 12],
  ['a file', { kind: 'path', name: 'data' }, 12],
])('where nothing is gained, %s costs one probe of each format that fits', (_, arg, count) => {
  const { take } = searchFrom(seedOf(parsing(arg)));
  expect([take().length, take().length]).toEqual([count, 0]);
});

test('an accepted probe brings the rest of its format, and no other', () => {
  const { source, state, take } = searchFrom(seedOf(parsing(buffer(1))));
  source.onAccepted(state, seedOf(take()[0]));
  expect(texts(take())).toEqual(samplesOf('json').slice(1));
  expect(take()).toEqual([]);
});

test('a refused probe that reached new code brings only a few more', () => {
  const { state, take } = searchFrom(seedOf(parsing(buffer(1))));
  state.seeds.add(seedOf(take()[0], false), 1, [], true);
  expect(texts(take())).toEqual(samplesOf('json').slice(1, 4));
});

test('a refused call is probed again later, in the earlier call that takes the bytes', () => {
  const steps = [call(0, 'open', buffer(1)), call(1, 'parse', ref(0))];
  const { state, take } = searchFrom(seedOf({ steps }, false));
  const first = take();
  expect(texts(first)[0]).toBe(samplesOf('json')[0]);
  expect(take()).toEqual([]);
  state.slices = 4;
  expect(take()).toEqual(first);
});
