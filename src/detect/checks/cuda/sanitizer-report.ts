import { basename } from 'node:path';
import type { DevicePlace, Diagnosis } from '../../../protocol/diagnosis.js';

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** The first that matches `<kind> <text>` wins. */
const KINDS: [RegExp, string][] = [
  [/^Initcheck /, 'cuda-uninitialised'],
  [/^Analysis /, 'cuda-race'],
  [/^(Precise|Imprecise) .*misaligned/i, 'cuda-misaligned-address'],
  [/^Imprecise .*(trap|instruction|stack)/i, 'cuda-trap'],
  [/^Precise |^Imprecise .*(address|mmu|range)/i, 'cuda-illegal-address'],
];

/** The tool writes no attributes, and no element inside one of its own name. */
function element(xml: string, name: string): string | undefined {
  return new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(xml)?.[1];
}

function text(xml: string, name: string): string | undefined {
  return element(xml, name)?.replace(/&(\w+);/g, (entity, key: string) => ENTITIES[key] ?? entity);
}

function placeIn(xml: string): DevicePlace {
  const where = element(xml, 'where') ?? '';
  const [file, line] = [text(where, 'path'), text(where, 'line')];
  return { kernel: text(where, 'func') ?? 'unknown', ...(file && line && { file, line: Number(line) }) };
}

function describe({ kernel, file, line }: DevicePlace): string {
  return `kernel ${kernel}${file ? ` (${file}:${line})` : ''}`;
}

function readRecord(record: string): Diagnosis | undefined {
  const what = text(record, 'text') ?? text(record, 'exception') ?? '';
  const [, kind] = KINDS.find(([pattern]) => pattern.test(`${text(record, 'kind')} ${what}`)) ?? [];
  // racecheck warns of code that relies on the lockstep of a warp, which may be meant.
  if (!kind || (text(record, 'level') ?? 'Error') !== 'Error') return undefined;
  const place = placeIn(record);
  const other = element(record, 'destination');
  const message = `${what} in ${describe(place)}${other ? `, with ${describe(placeIn(other))}` : ''}`;
  const site = `${kind} ${place.kernel}${place.file ? ` ${basename(place.file)}:${place.line}` : ''}`;
  return { kind, message, site, cause: site, devicePlace: place };
}

/**
 * The first fault in compute-sanitizer's XML. It outranks the crash of the child, since the tool ends a kernel
 * with a trap whatever it saw. A failed assertion gives nothing: the driver's own message says more.
 */
export function readDeviceReport(xml: string): Diagnosis | undefined {
  return xml.split('<record>').slice(1).map(readRecord).find(Boolean);
}
