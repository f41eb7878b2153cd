// What every format says of one finding. Nothing here is escaped yet.
import { posix } from 'node:path';
import { PHASES, REACH, USE } from './digest.js';
import type { Finding } from './report.js';
import { counted } from './text.js';

function shellWord(word: string): string {
  const path = word.startsWith('-') ? `./${word}` : word;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/** `out` leads from the reader's folder to the output folder. */
export function replayCommand(id: string, out = '.'): string {
  return `binding-fuzz replay ${shellWord(posix.join(out, 'findings', id))}`;
}

/** Empty when the script shows the fault by itself. */
export function needsOf({ detector, confirmed, kind }: Finding): string {
  if (detector === 'schedules') return 'shows only under a forced schedule';
  if (detector) return `needs the ${detector} detector`;
  // An unwired entry's script throws, where the others die.
  return confirmed.plainNode || confirmed.runs === 0 || kind === 'unwired'
    ? ''
    : 'shows under replay, not in plain Node';
}

/** Whether users can reach it, when it strikes and how surely. */
export function circumstances(finding: Finding): string[] {
  const { use, reach, metIn, phase, state, confirmed, acceptedBecause } = finding;
  return [
    state === 'accepted' ? `accepted in the baseline${acceptedBecause ? `: ${acceptedBecause}` : ''}` : '',
    use ? USE[use] : '',
    REACH[reach],
    metIn ? `met in ${metIn}` : '',
    PHASES[phase],
    confirmed.runs > 0
      ? `recurred in ${confirmed.hits} of ${counted(confirmed.runs, 'run')}`
      : 'seen in a forked child',
    needsOf(finding),
  ].filter(Boolean);
}

const CONDITIONS = {
  workers: ['runs the addon in worker threads', 'that'],
  overlap: ['starts a call while the work of another is under way', 'overlapping calls'],
  size: ['passes a very large or deeply nested input', 'such input'],
};

/** What we set up that the addon may not be meant for. Most often empty. */
export function conditionText({ condition, refused }: Finding): string {
  const [deed, what] = condition ? CONDITIONS[condition] : [];
  return [
    condition && `The script ${deed}. If your docs rule out ${what}, run with \`--without ${condition}\`.`,
    refused &&
      `The sandbox had refused \`${refused}\`. If the addon needs a file's content, name it under \`allow.read\`.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A fix comes only with what showed its cause. Otherwise there is what was seen. */
export function adviceOf(finding: Finding): [label: string, text: string][] {
  const { explanation, observed = [] } = finding;
  const parts: [string, string | undefined][] = [
    ['Cause', explanation?.cause],
    ['Evidence', explanation?.evidence],
    ['Fix', explanation?.mend],
    ['Observed', explanation ? undefined : observed.join(' ')],
    ['Condition', conditionText(finding)],
  ];
  return parts.filter((part): part is [string, string] => !!part[1]);
}
