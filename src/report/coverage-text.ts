// What the formats and the terminal say alike about coverage. Nothing here is escaped yet.
import type { BinaryReach, CoverageReport, FileCoverage, Unreached } from './coverage.js';
import { describeFrame } from './frames.js';
import { clip } from './text.js';

const FILES_SHOWN = 20;
/** Padding between functions and the linker's own code stay below this much of a binary. */
const TELLING = { share: 0.1, bytes: 4096 };

/** Rounded down, so that only all of it is 100%. */
function percent(part: number, whole: number): string {
  const share = whole > 0 ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.1) return 'under 0.1%';
  return `${share > 0 && share < 10 ? (Math.floor(share * 10) / 10).toFixed(1) : Math.floor(share)}%`;
}

/** `433 of about 9000 blocks (4.8%)` */
export function reachedOf({
  reached,
  total,
  estimated,
}: BinaryReach | (FileCoverage & { estimated?: never })): string {
  const all = estimated ? `about ${Number(total.toPrecision(2))}` : total;
  return `${reached} of ${all} blocks (${percent(reached, total)})`;
}

/** A binary's file name, with as many of its folders as tell it from the others. */
export function binaryName(path: string, { binaries = [], unmeasured = [] }: CoverageReport): string {
  const others = [...binaries, ...unmeasured].filter((other) => other.path !== path);
  const parts = path.split('/');
  const endings = parts.map((_, index) => parts.slice(-1 - index).join('/'));
  return endings.find((ending) => !others.some((other) => other.path.endsWith(`/${ending}`))) ?? path;
}

/** What a reader must know to judge a binary's figures. */
export function caveatsOf({ codeBytes, measuredBytes, filesLeftOut }: BinaryReach): string[] {
  const leftOut = codeBytes - measuredBytes;
  return [
    ...(leftOut > Math.max(TELLING.bytes, TELLING.share * codeBytes)
      ? [`${percent(leftOut, codeBytes)} of its code cannot be measured`]
      : []),
    ...(filesLeftOut ? [`no figures for its source files, since ${filesLeftOut}`] : []),
  ];
}

function obstacleOf({ obstacle, stoppedBy, compares }: Unreached): string[] {
  return [
    ...(obstacle ? [`never got past "${clip(obstacle, 200)}"`] : []),
    ...(stoppedBy === 'call' ? ['a call before the branch never returned'] : []),
    ...(compares.length > 0 ? [`compares with ${compares.join(', ')}`] : []),
  ];
}

export interface CoverageTable {
  caption: string;
  headings: string[];
  /** The headings whose cells hold text from the addon. */
  quoted: string[];
  rows: string[][];
}

/** Only those that have rows. */
export function coverageTables(coverage: CoverageReport): CoverageTable[] {
  const { binaries = [], unmeasured = [], unreached = [] } = coverage;
  const files = binaries
    .flatMap((binary) => binary.files ?? [])
    .sort((one, other) => other.total - other.reached - (one.total - one.reached));
  const tables: CoverageTable[] = [
    {
      caption: 'How much of each binary the calls reached.',
      headings: ['Binary', 'Reached', 'Remarks'],
      quoted: ['Binary'],
      rows: [
        ...binaries.map((binary) => [
          binaryName(binary.path, coverage),
          reachedOf(binary),
          caveatsOf(binary).join('; '),
        ]),
        ...unmeasured.map(({ path, reason }) => [binaryName(path, coverage), 'not measured', reason]),
      ],
    },
    {
      caption:
        files.length > FILES_SHOWN
          ? `The ${FILES_SHOWN} of ${files.length} source files with the most unreached blocks.`
          : 'The source files, with the most unreached blocks first.',
      headings: ['Source file', 'Reached'],
      quoted: ['Source file'],
      rows: files.slice(0, FILES_SHOWN).map((file) => [file.file, reachedOf(file)]),
    },
    {
      caption: 'The largest parts that were never reached. Each lies behind a branch that was never taken.',
      headings: ['Blocks', 'Behind the branch at', 'Nearest entry', 'Obstacle'],
      quoted: ['Behind the branch at', 'Nearest entry', 'Obstacle'],
      rows: unreached.map((part) => [
        String(part.blocks),
        describeFrame(part.branch),
        part.entry?.name ?? '',
        obstacleOf(part).join('; '),
      ]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}
