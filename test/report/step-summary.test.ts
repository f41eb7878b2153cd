import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { stepSummary, writeStepSummary } from '../../src/report/step-summary.js';
import { tempTree } from '../support/temp-tree.js';
import { evidence, nightlyResults, noisyResults, resultsQuoting } from './results.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

function summaryFile(content: string): string {
  const file = join(tempTree({ summary: content }), 'summary');
  vi.stubEnv('GITHUB_STEP_SUMMARY', file);
  return file;
}

test('appends the causes, without links that would lead nowhere', () => {
  const file = summaryFile('earlier');
  writeStepSummary(nightlyResults());
  const text = fs.readFileSync(file, 'utf8');
  expect(text).toMatch(/^earlier\n\n# binding-fuzz[^]*heap-overrun[^]*addon\.crop\(\)[^]*## Fixed/);
  expect(text).not.toContain('](');
});

test.each([0, 900_000])('stays under 1 MiB after %i earlier bytes, with every fence closed', (used) => {
  const file = summaryFile('x'.repeat(used));
  const all = noisyResults(600, 8);
  const huge = evidence('é'.repeat(100_000));
  writeStepSummary({ ...all, evidence: new Map([...all.evidence.keys()].map((id) => [id, huge])) });
  const text = fs.readFileSync(file, 'utf8');
  expect(fs.statSync(file).size).toBeLessThan(1024 * 1024);
  expect(text).toMatch(/600 failed[^]*### 8\.[^]*left out/);
  expect(text.match(/^```$/gm)).toHaveLength(text.match(/^```\w/gm)!.length);
});

test('quiet, it gives counts and nothing that the addon said', () => {
  const all = resultsQuoting('SECRET');
  all.report.target = { name: 'imgcodec', version: null, path: '' };
  const text = stepSummary(all, { quiet: true });
  expect(text).toContain('1 new, 1 accepted, 1 fixed');
  expect(text).not.toMatch(/SECRET|segfault/);
});

test('a file that cannot be written is only a warning, and outside GitHub there is none', () => {
  const warn = vi.spyOn(process, 'emitWarning').mockReturnValue();
  vi.stubEnv('GITHUB_STEP_SUMMARY', undefined);
  writeStepSummary(nightlyResults());
  expect(warn).not.toHaveBeenCalled();
  vi.stubEnv('GITHUB_STEP_SUMMARY', tempTree());
  writeStepSummary(nightlyResults());
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('EISDIR'));
});
