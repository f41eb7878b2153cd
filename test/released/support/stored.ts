// The files under test/stored/format-1, which release 0.1.0 wrote. They name their folder as /project.
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Report } from '../../../src/index.js';
import { ROOT } from '../../support/fixtures.js';
import { scratch } from '../../support/scratch.js';

export const STORED = join(ROOT, 'test/stored/format-1');

export const readText = (...path: string[]) => readFileSync(join(...path), 'utf8');
export const readJson = (...path: string[]) => JSON.parse(readText(...path));

/** A copy of a stored folder, which a test may change. */
export function copyOfStored(...path: string[]): string {
  const folder = scratch();
  cpSync(join(STORED, ...path), folder, { recursive: true });
  return folder;
}

/** Each has the name of its fixture. */
export const PROJECTS = readdirSync(join(STORED, 'projects'));

export const storedReport = (project: string): Report =>
  readJson(STORED, 'projects', project, 'report/report.json');

export const PROJECTS_WITH_FINDINGS = PROJECTS.filter((name) => storedReport(name).findings.length > 0);
