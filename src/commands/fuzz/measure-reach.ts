// How much of the native code a finished search has reached.
import { basename } from 'node:path';
import { takeCensus } from '../../target/coverage/census.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import { unreachedParts, type UnreachedPart } from '../../target/coverage/unreached.js';
import type { BinaryReach, LineCoverage, Unreached } from '../../report/coverage.js';
import { isLibraryFrame } from '../../report/frames.js';
import type { Report, Results } from '../../report/report.js';
import { sourceCoverageOf } from '../../report/symbolize/source-coverage.js';
import { createSymbolizer, type Symbolizer } from '../../report/symbolize/symbolizer.js';
import { findTools } from '../../report/symbolize/tools.js';

/** For the source lines of all binaries together, and for the names of the unreached parts. */
const LOOKUP_MS = { lines: 5000, names: 1500 };
const MOST_PARTS = { described: 30, listed: 10 };
const MOST_COMPARES = 4;

async function describePart(
  { covered, blocks, branch, wasLeft, visitor, constants }: UnreachedPart,
  { functions }: Report,
  symbolizer: Symbolizer,
): Promise<Unreached> {
  const frames = await symbolizer.frames([{ module: covered.path, offset: branch }]);
  const bare = { module: basename(covered.path), offset: branch, function: null, file: null, line: null };
  const obstacle = functions.find(
    ({ name, surface }) => name === visitor?.name && surface === visitor.surface,
  )?.obstacle;
  const { numbers = [], strings = [] } = constants ?? {};
  const texts = strings.filter((text) => /^[ -~]+$/.test(text)).map((text) => `"${text}"`);
  // Nearly every branch compares with zero.
  const compares = new Set([...texts, ...numbers.filter(Boolean).map(String)]);
  return {
    blocks,
    branch: frames.find((frame) => !isLibraryFrame(frame)) ?? frames.at(-1) ?? bare,
    entry: visitor ?? null,
    stoppedBy: wasLeft ? 'branch' : 'call',
    compares: [...compares].slice(0, MOST_COMPARES),
    ...(obstacle !== undefined && { obstacle }),
  };
}

/** Gives what adds that to the run's final results. */
export async function measureReach(
  report: Report,
  coverage: Coverage,
): Promise<(results: Results) => Results> {
  if (!report.coverage) return (results) => results;
  const tools = findTools();
  const censuses = takeCensus(coverage.binaries);
  const deadline = performance.now() + LOOKUP_MS.lines;
  const lines: LineCoverage = new Map();
  const binaries: BinaryReach[] = [];
  for (const census of censuses) {
    const { covered, total, blocks, measuredBytes } = census;
    binaries.push({
      path: covered.path,
      reached: covered.reached.size,
      total,
      estimated: blocks === undefined,
      codeBytes: covered.binary.text.end - covered.binary.text.start,
      measuredBytes,
      ...(await sourceCoverageOf(census, lines, tools.symbolizer, deadline - performance.now())),
    });
  }

  const parts = unreachedParts(coverage.binaries).slice(0, MOST_PARTS.described);
  const symbolizer = createSymbolizer(tools, LOOKUP_MS.names);
  const described = await Promise.all(parts.map((part) => describePart(part, report, symbolizer))).finally(
    () => symbolizer.close(),
  );
  // What a standard library or a binding layer does on errors is not the maintainer's to test.
  const unreached = described.filter(({ branch }) => !isLibraryFrame(branch)).slice(0, MOST_PARTS.listed);
  const reach = { binaries, unmeasured: coverage.unmeasured, unreached };
  return ({ report, ...rest }) => ({
    ...rest,
    lines,
    report: { ...report, coverage: { ...report.coverage!, ...reach } },
  });
}
