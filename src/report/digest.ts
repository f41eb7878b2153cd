// What the formats and the terminal say alike. Nothing here is escaped yet.
import type { Finding, Frame, FunctionReport, Report } from './report.js';
import { counted } from './text.js';

export type Group<Item> = [Item, ...Item[]];

/** In the order of first appearance. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Group<Item>> {
  const groups = new Map<string, Group<Item>>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** The findings of each cause. New ones come first, then public ones, among the causes and within each. */
export function causesOf(findings: Finding[]): Group<Finding>[] {
  const rank = ({ state, reach }: Finding) => (state === 'new' ? 0 : 2) + (reach === 'public' ? 0 : 1);
  const ranked = findings.toSorted((one, other) => rank(one) - rank(other));
  return [...groupBy(ranked, (finding) => finding.group).values()];
}

/** `resize, crop and 3 more` */
export function someOf(names: string[], most: number, show: (name: string) => string = String): string {
  const distinct = [...new Set(names)];
  const shown = distinct.slice(0, most).map(show).join(', ');
  return distinct.length > most ? `${shown} and ${distinct.length - most} more` : shown;
}

export function titleOf({ kind, message }: Pick<Finding, 'kind' | 'message'>): string {
  return message.startsWith(`${kind}:`) ? message : `${kind}: ${message}`;
}

export const REACH: Record<Finding['reach'], string> = {
  public: 'reachable from the public API',
  'native-only': "only through the binary's own exports",
  unknown: '',
};

export const PHASES: Record<Finding['phase'], string> = {
  load: 'while loading',
  setup: 'during set-up',
  call: '',
  async: 'in async work',
  gc: 'in garbage collection',
  exit: 'at exit',
};

/** `6 failed (2 causes), 16 passed, 1 skipped` */
export function tally({ functions, findings }: Report): string {
  const statuses: FunctionReport['status'][] = ['passed', 'unexercised', 'untested', 'skipped'];
  const count = (status: string) => functions.filter((entry) => entry.status === status).length;
  const causes = new Set(findings.map(({ group }) => group)).size;
  return [
    `${count('failed')} failed${causes > 0 ? ` (${counted(causes, 'cause')})` : ''}`,
    ...statuses.filter((status) => count(status) > 0).map((status) => `${count(status)} ${status}`),
  ].join(', ');
}

/** `deprecated (index.d.ts:41)` */
export function reasonOf(reason: string | null, deprecated: FunctionReport['deprecated']): string {
  return reason === 'deprecated' && deprecated ? `${reason} (${deprecated.place})` : (reason ?? '');
}

/** `5.1 M` */
export function roughly(count: number): string {
  if (count < 10_000) return String(count);
  if (count < 999_500) return `${Math.round(count / 1e3)} k`;
  return count < 1e9 ? `${(count / 1e6).toFixed(1)} M` : `${(count / 1e9).toFixed(1)} G`;
}

export function duration(seconds: number): string {
  if (seconds < 120) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** `Decoder::Row (src/decoder.cc:88)`, or as much of it as is known. */
export function describeFrame({ module, offset, function: name, file, line }: Frame): string {
  const place =
    file === null ? `${module}+0x${offset.toString(16)}` : file + (line === null ? '' : `:${line}`);
  return name === null ? place : `${name} (${place})`;
}

const LIBRARY_FILE = /^\/rustc\/|^\/usr\/|\/include\/(node|c\+\+)\/|\/(napi(-inl)?|nan\w*)\.h$/;
const LIBRARY_FUNCTION = /^<?(std|core|alloc|panic_\w+|Napi|Nan|v8|__\w+)::|^(__|rust_)/;

/** The innermost frame that the addon's maintainer wrote, as far as names tell. */
export function blamedFrame(frames: Frame[]): Frame | undefined {
  const inAddon = frames.filter(({ module }) => module.endsWith('.node'));
  const own = inAddon.find(
    (frame) => !LIBRARY_FILE.test(frame.file ?? '') && !LIBRARY_FUNCTION.test(frame.function ?? ''),
  );
  return own ?? inAddon[0] ?? frames.at(-1);
}
