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
  return confirmed.plainNode || kind === 'unwired' ? '' : 'shows under replay, not in plain Node';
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
    `recurred in ${confirmed.hits} of ${counted(confirmed.runs, 'run')}`,
    needsOf(finding),
  ].filter(Boolean);
}

/** A fix comes only with what showed its cause. Otherwise there is what was seen. */
export function adviceOf({ explanation, observed = [] }: Finding): [label: string, text: string][] {
  const parts: [string, string | undefined][] = [
    ['Cause', explanation?.cause],
    ['Evidence', explanation?.evidence],
    ['Fix', explanation?.mend],
    ['Observed', explanation ? undefined : observed.join(' ')],
  ];
  return parts.filter((part): part is [string, string] => !!part[1]);
}
