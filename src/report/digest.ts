// What the formats and the terminal say alike. Nothing here is escaped yet.
import { rankFindings } from './rank.js';
import type { Finding, FunctionReport, Report, UnseenEntry, Use } from './report.js';
import { counted } from './text.js';

export { rankFindings };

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

/** The findings of each cause, ranked among the causes and within each. */
export function causesOf(findings: Finding[]): Group<Finding>[] {
  return [...groupBy(rankFindings(findings), (finding) => finding.group).values()];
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

/** `Cause 3`, the same in every format. */
export const causeName = ({ causeNumber }: Finding): string => `Cause ${causeNumber ?? '?'}`;

export const USE: Record<Use, string> = {
  documented: 'documented use',
  misuse: 'misuse of a public entry',
  internal: 'internal entry',
};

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

/** Empty when coverage was off. */
export function coverageLine({ coverage }: Report): string {
  if (!coverage) return '';
  const advice = coverage.growing ? '; new ones were still coming, so a longer run would help' : '';
  return `${counted(coverage.blocks, 'block')} reached${advice}`;
}

export function fixedEntries({ baseline }: Report): NonNullable<Report['baseline']>['entries'] {
  return baseline?.entries.filter(({ state }) => state === 'mended') ?? [];
}

export const unseenEntries = ({ baseline }: Report): UnseenEntry[] => baseline?.notSeen ?? [];

export const UNSEEN =
  'These items of the baseline showed no fault of theirs, but nothing shows that they are fixed.';

/** Why the binaries may not be those of the sources. */
export const doubtsOf = ({ notes }: Report): string[] =>
  notes.filter(({ kind }) => kind === 'binary').map(({ message }) => message);

/** `imgcodec 2.1.0` */
export function targetName({ name, version }: Report['target']): string {
  return [name, version ?? ''].join(' ').trim();
}

export function environmentFacts({ environment, shard }: Report): string[] {
  const { bindingFuzz, node, os, arch, libc, cpu, cpuFeatures, sandbox, probe, detectors, gpu } = environment;
  const onOff = (on: boolean) => (on ? 'on' : 'off');
  return [
    `binding-fuzz ${bindingFuzz}, Node ${node}`,
    [os, arch, libc].filter(Boolean).join(', '),
    `${cpu} (${cpuFeatures.join(' ')})`,
    gpu ? `${gpu.name}, driver ${gpu.driver}` : '',
    `Sandbox ${onOff(sandbox)}, probe ${onOff(probe)}, detectors: ${detectors.join(', ')}`,
    shard ? `Shard ${shard.index} of ${shard.count}` : '',
  ].filter(Boolean);
}
