// What kept entries from being tested, the largest obstacle first. Nothing here is escaped yet.
import { splitName } from '../target/entry-names.js';
import { groupBy } from './digest.js';
import type { FunctionReport, Report } from './report.js';
import { clip } from './text.js';

export interface Obstacle {
  text: string;
  entries: FunctionReport[];
}

function obstacleOf({ name, status, reason, obstacle, refusal }: FunctionReport): string {
  if (reason === 'no receiver')
    return `no call gave an object of the class ${splitName(name).parent ?? name} to use as \`this\``;
  if (reason === 'no time') return 'the time ran out';
  if (status === 'untested') return reason ?? 'not reached';
  const error = obstacle ?? refusal;
  return error ? `no call got past "${clip(error, 200)}"` : 'every call was refused';
}

export function obstaclesOf({ functions }: Report): Obstacle[] {
  const stuck = functions.filter(({ status }) => status === 'untested' || status === 'unexercised');
  return [...groupBy(stuck, obstacleOf)]
    .map(([text, entries]) => ({ text, entries }))
    .sort((one, other) => other.entries.length - one.entries.length);
}
