// binding-fuzz/vitest. The addon runs in child processes only, so a crash fails one test and not the run.
import { AssertionError } from 'node:assert';
import { fork } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { beforeAll, describe, expect, test, type TestContext } from 'vitest';
import type { UserOptions } from './config/user-options.js';
import type { FuzzResult } from './index.js';
import { PRODUCT_ROOT } from './support/product.js';
import { groupBy, titleOf } from './report/digest.js';
import { readFindingRecord } from './report/read-evidence.js';
import type { Finding } from './report/report.js';
import { unexaminedText } from './report/verdicts.js';
import { isFolder } from './support/files.js';
import { plain, plainLines } from './support/printable.js';
import { shortHash } from './support/short-hash.js';
import { UsageError } from './support/usage-error.js';
import type { Answer, Calls } from './vitest-process.js';

/** The library keeps to its own budgets. */
const NO_TIMEOUT = 0;

function callApart<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>) {
  const child = fork(join(PRODUCT_ROOT, 'dist/vitest-process.js'), {
    execArgv: [],
    serialization: 'advanced',
  });
  child.send({ name, args });
  return new Promise<unknown>((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', (status, signal) =>
      reject(new Error(`binding-fuzz ended early (${signal ?? status}).`)),
    );
    child.once('message', (answer: Answer) => {
      child.disconnect();
      if ('result' in answer) return resolve(answer.result);
      const error = answer.error as Error;
      reject(answer.isUsageError ? new UsageError(error.message) : error);
    });
  }) as ReturnType<Calls[Name]>;
}

/** It uses no matcher, since a project may replace any. The bare `expect` is for one that requires assertions. */
function judge(context: TestContext, problem: string | undefined): void {
  context.expect(problem);
  if (problem) throw new AssertionError({ message: plainLines(problem) });
}

function describeAll(findings: Finding[], { evidence, out, quiet }: FuzzResult): string {
  const show = (finding: Finding) =>
    quiet
      ? `${finding.function}: ${finding.kind}`
      : [
          `${finding.function}: ${titleOf(finding)}`,
          evidence.get(finding.id)?.excerpt,
          join(out, finding.repro),
        ].join('\n');
  return findings.map(show).join('\n\n');
}

const suites = new Map<string, number>();

/** Each suite needs a folder to itself, even where test files or targets have the same name. */
function folderFor({ name, path }: { name: string; path: string }): string {
  const file = expect.getState().testPath ?? 'tests';
  const key = shortHash(relative('.', file), relative('.', path));
  suites.set(key, (suites.get(key) ?? 0) + 1);
  const hash = shortHash(key, suites.get(key)).slice(0, 6);
  return join('binding-fuzz-report', `${basename(file)}-${name}-${hash}`.replace(/[^\w.-]/g, '_'));
}

/** Fuzzes once, and defines a test for each entry, which fails on a new finding. Await it. */
export async function fuzzTests(options: UserOptions & { target?: string } = {}): Promise<void> {
  // A target that crashes as it loads has no listing. The run reports that, or fails for the same reason.
  const { target, entries } = await callApart('list', options).catch((error: unknown) => {
    if (!(error instanceof UsageError)) throw error;
    return {
      target: { name: basename(options.target ?? 'the target'), path: options.target ?? '' },
      entries: [],
    };
  });
  const byName = groupBy(entries, ({ name }) => name);
  const out = options.out ?? folderFor(target);

  describe(`fuzzing ${plain(target.name)}`, () => {
    let results: FuzzResult;
    const failing = () => results.report.findings.filter(({ id }) => results.failing.includes(id));

    beforeAll(async () => {
      results = await callApart('fuzz', { ...options, out });
    }, NO_TIMEOUT);

    for (const name of byName.keys()) {
      test(plain(name), (context) => {
        const own = failing().filter((finding) => finding.function === name);
        judge(context, describeAll(own, results));
        const verdicts = results.report.functions.filter((entry) => entry.name === name);
        const isTested = verdicts.some(({ status }) => status === 'passed' || status === 'failed');
        if (!isTested) context.skip(plain(verdicts[0]?.reason ?? 'not reached'));
      });
    }

    test('(loading, and entries that the search came across)', (context) => {
      const others = failing().filter((finding) => !byName.has(finding.function));
      judge(context, describeAll(others, results));
      if (results.report.unexamined && !results.failed) judge(context, `${unexaminedText(results.report)}.`);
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
      test(plain(`${name}: no ${kind} (${basename(folder)})`), { timeout: NO_TIMEOUT }, async (context) => {
        const [result] = await callApart('replay', folder, options);
        const shown = result?.recurred ? `It recurs: ${options.quiet ? kind : titleOf(result)}` : undefined;
        judge(context, result ? shown : 'It was not replayed.');
      });
    }
  });
}
