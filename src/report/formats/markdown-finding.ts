import { describeFrame, PHASES, REACH } from '../digest.js';
import type { Evidence, Finding } from '../report.js';
import { counted, fenced, link, prose } from '../text.js';

/** Joins the blocks of a page, leaving out the empty ones. */
export function page(blocks: string[]): string {
  return `${blocks.filter((block) => block !== '').join('\n\n')}\n`;
}

/** Whether users can reach it, when it strikes and how surely. */
export function circumstances({ reach, phase, state, confirmed }: Finding): string {
  return [
    state === 'accepted' ? 'accepted in the baseline' : '',
    REACH[reach],
    PHASES[phase],
    `recurred in ${confirmed.hits} of ${counted(confirmed.runs, 'run')}`,
    confirmed.plainNode ? '' : 'shows under `binding-fuzz replay`, not in plain Node',
  ]
    .filter((fact) => fact !== '')
    .join(' · ');
}

/** The script's calls, the stack and the explanation. `root` leads from the page to the output folder. */
export function findingBlocks(
  finding: Finding,
  evidence: Evidence | undefined,
  root: string,
  depth: number,
): string[] {
  const { frames, explanation, id } = finding;
  const stack = frames.slice(0, depth).map((frame) => `at ${describeFrame(frame)}`);
  if (frames.length > depth) stack.push(`… ${counted(frames.length - depth, 'more frame')}`);
  const files = ['repro.cjs', 'output.txt'].map((file) => link(file, `${root}findings/${id}/${file}`));
  return [
    [circumstances(finding), ...files].join(' · '),
    evidence?.excerpt ? fenced(evidence.excerpt, 'js') : '',
    stack.length > 0 ? fenced(stack.join('\n')) : '',
    explanation ? `**Cause:** ${prose(explanation.cause)}` : '',
    explanation ? `**Mend:** ${prose(explanation.mend)}` : '',
  ];
}
