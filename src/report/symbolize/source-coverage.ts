// Turns the blocks of a binary into counts for its source files and their lines.
import type { Census } from '../../target/coverage/census.js';
import type { FileCoverage, LineCoverage } from '../coverage.js';
import { isLibraryFile } from '../frames.js';
import { readElf } from '../../target/elf.js';
import { hasLineTable } from './lines.js';
import { readManyLines } from './many-lines.js';

/** With more instructions than this, only the first of each block is looked up. */
const MOST_INSTRUCTIONS = 150_000;

export interface SourceCoverage {
  files?: FileCoverage[];
  /** Why there are no `files`, though there is debug information. */
  filesLeftOut?: string;
}

/** Adds the binary's lines to `lines`. Code that was inlined from a library counts for the line that uses it. */
export async function sourceCoverageOf(
  { covered, blocks }: Census,
  lines: LineCoverage,
  tool: string | undefined,
  timeoutMs: number,
): Promise<SourceCoverage> {
  if (!hasLineTable(readElf(covered.path)?.sections ?? [])) return {};
  if (!blocks) return { filesLeftOut: 'the binary is too large to decode whole' };
  if (!tool) return { filesLeftOut: 'neither llvm-symbolizer nor addr2line is installed' };

  const firsts = blocks.map(({ address }) => ({ offset: address, block: address }));
  const others = blocks.flatMap(({ address, instructions }) =>
    instructions.slice(1).map((offset) => ({ offset, block: address })),
  );
  const questions = firsts.length + others.length > MOST_INSTRUCTIONS ? firsts : firsts.concat(others);
  const offsets = questions.map(({ offset }) => offset);
  const answers =
    timeoutMs >= 1 ? await readManyLines(tool, covered.path, offsets, Math.floor(timeoutMs)) : [];
  if (answers.length < firsts.length) return { filesLeftOut: 'its lines could not be read in time' };

  const files = new Map<string, FileCoverage>();
  const counted = new Set<number>();
  answers.forEach((places, index) => {
    const place = places.find(({ file }) => !isLibraryFile(file));
    if (!place) return;
    const { file, line } = place;
    const { block } = questions[index]!;
    const isReached = covered.reached.has(block);
    const known = lines.get(file) ?? new Map<number, boolean>();
    lines.set(file, known.set(line, isReached || known.get(line) === true));
    if (counted.has(block)) return;
    counted.add(block);
    const { reached = 0, total = 0 } = files.get(file) ?? {};
    files.set(file, { file, reached: reached + Number(isReached), total: total + 1 });
  });
  const missed = ({ reached, total }: FileCoverage) => total - reached;
  return files.size > 0
    ? { files: [...files.values()].sort((one, other) => missed(other) - missed(one)) }
    : {};
}
