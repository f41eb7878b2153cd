import { adviceOf, circumstances, replayCommand } from '../finding-facts.js';
import { stackLines } from '../frames.js';
import type { Evidence, Finding } from '../report.js';
import { code, fenced, link, prose } from '../text.js';

/** Joins the blocks of a page, leaving out the empty ones. */
export function page(blocks: string[]): string {
  return `${blocks.filter((block) => block !== '').join('\n\n')}\n`;
}

/** `summary` is our own text. */
export function folded(summary: string, content: string): string {
  return `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;
}

/** The script's calls, the stacks and the explanation. `root` leads to the output folder, if links can reach it. */
export function findingBlocks(
  finding: Finding,
  evidence: Evidence | undefined,
  { root, depth }: { root?: string; depth: number },
): string[] {
  const { frames, stacks = [], id, detector } = finding;
  const stack = [
    ...stackLines(frames, depth),
    ...stacks.flatMap(({ title, frames }) => [
      `${title}:`,
      ...stackLines(frames, depth / 2).map((line) => `  ${line}`),
    ]),
  ];
  const files = root === undefined ? [] : ['repro.cjs', 'output.txt'];
  return [
    [
      ...circumstances(finding).map(prose),
      ...files.map((file) => link(file, `${root}findings/${id}/${file}`)),
    ].join(' · '),
    evidence?.excerpt ? fenced(evidence.excerpt, 'js') : '',
    stack.length > 0 ? fenced(stack.join('\n')) : '',
    ...adviceOf(finding).map(([label, text]) => `**${label}:** ${prose(text)}`),
    detector ? `To see it with its detector, from the output folder: ${code(replayCommand(id))}` : '',
  ];
}
