import { groupBy } from './digest.js';
import type { FunctionReport } from './report.js';

const MEMBER = /^(factories|entries): \{ (.*) \},$/;

/** The hints of several entries as one piece of a config file, in which no key comes twice. */
export function joinHints(entries: FunctionReport[]): string {
  // An entry of both surfaces has one name, and so one key.
  const byName = new Map(entries.flatMap(({ name, configHint }) => (configHint ? [[name, configHint]] : [])));
  const lines = [...new Set([...byName.values()].flatMap((hint) => hint.split('\n')))];
  return [...groupBy(lines, (line) => MEMBER.exec(line)?.[1] ?? '')]
    .flatMap(([key, group]) =>
      key ? [`${key}: {`, ...group.map((line) => `  ${MEMBER.exec(line)![2]},`), '},'] : group,
    )
    .join('\n');
}
