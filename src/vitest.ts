// binding-fuzz/vitest. The addon runs in child processes only, so a crash fails one test and not the run.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { UserOptions } from './config/user-options.js';
import { fuzz, list, replay, type FuzzResult } from './index.js';
import { groupBy, titleOf } from './report/digest.js';
import { readFindingRecord } from './report/read-evidence.js';
import type { Finding } from './report/report.js';
import { unexaminedText } from './report/verdicts.js';
import { isFolder } from './support/files.js';
import { plain, plainLines } from './support/printable.js';
import { UsageError } from './support/usage-error.js';

/** The library keeps to its own budgets. */
const NO_TIMEOUT = 0;

function expectNone(findings: Finding[], { evidence, out, quiet }: FuzzResult): void {
  const show = (finding: Finding) =>
    quiet
      ? `${finding.function}: ${finding.kind}`
      : [
          `${finding.function}: ${titleOf(finding)}`,
          evidence.get(finding.id)?.excerpt,
          join(out, finding.repro),
        ].join('\n');
  if (findings.length > 0) expect.fail(plainLines(findings.map(show).join('\n\n')));
}

/** Fuzzes once, and defines a test for each entry, which fails on a new finding. Await it. */
export async function fuzzTests(options: UserOptions & { target?: string } = {}): Promise<void> {
  // A target that crashes as it loads has no listing. The run reports that, or fails for the same reason.
  const { target, entries } = await list(options).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    return { target: { name: basename(options.target ?? 'the target') }, entries: [] };
  });
  const byName = groupBy(entries, ({ name }) => name);
  // Test files run side by side, and each needs a folder to itself.
  const file = basename(expect.getState().testPath ?? 'tests');
  const out = options.out ?? join('binding-fuzz-report', `${file}-${target.name}`.replace(/[^\w.-]/g, '_'));

  describe(`fuzzing ${plain(target.name)}`, () => {
    let results: FuzzResult;
    const failing = () => results.report.findings.filter(({ id }) => results.failing.includes(id));

    beforeAll(async () => {
      results = await fuzz({ ...options, out });
    }, NO_TIMEOUT);

    for (const name of byName.keys()) {
      test(plain(name), ({ skip }) => {
        expectNone(
          failing().filter((finding) => finding.function === name),
          results,
        );
        const verdicts = results.report.functions.filter((entry) => entry.name === name);
        const isTested = verdicts.some(({ status }) => status === 'passed' || status === 'failed');
        if (!isTested) skip(plain(verdicts[0]?.reason ?? 'not reached'));
      });
    }

    test('(loading, and entries that the search came across)', () => {
      expectNone(
        failing().filter((finding) => !byName.has(finding.function)),
        results,
      );
      if (results.report.unexamined && !results.failed) expect.fail(`${unexaminedText(results.report)}.`);
    });
  });
}

function findingFolders(path: string): string[] {
  const isFinding = (folder: string) => existsSync(join(folder, 'finding.json'));
  if (isFinding(path)) return [path];
  const parent = [join(path, 'findings'), path].find(isFolder);
  return parent
    ? readdirSync(parent)
        .sort()
        .map((name) => join(parent, name))
        .filter(isFinding)
    : [];
}

/**
 * Defines a test for each saved finding, which fails while the finding recurs in `against`.
 * `path` is a finding's folder, a folder of such folders, or an output folder.
 */
export function regressionTests(path: string, options: UserOptions & { against?: string } = {}): void {
  const folders = findingFolders(path);
  if (folders.length === 0) {
    throw new UsageError(`${path} holds no finding. Copy folders there from findings/ in an output folder.`);
  }
  describe(`findings in ${plain(path)}`, () => {
    for (const folder of folders) {
      const { function: name, kind } = readFindingRecord(folder);
      test(plain(`${name}: no ${kind} (${basename(folder)})`), { timeout: NO_TIMEOUT }, async () => {
        const [result] = await replay(folder, options);
        if (!result) expect.fail('It was not replayed.');
        if (result.recurred) expect.fail(plainLines(`It recurs: ${options.quiet ? kind : titleOf(result)}`));
      });
    }
  });
}
