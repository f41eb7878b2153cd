import { join } from 'node:path';
import { causesOf } from '../../src/report/digest.js';
import type { Report } from '../../src/report/report.js';
import { compile } from '../target/coverage/addons.js';

export const build = (name: string, fixed = 0, ...flags: string[]) =>
  compile(join(import.meta.dirname, 'addons', `${name}.c`), `-DFIXED=${fixed}`, ...flags);

export const entriesByCause = ({ findings }: Report) =>
  causesOf(findings).map((cause) => [...new Set(cause.map((one) => one.metIn ?? one.function))].sort());

export const states = ({ findings }: Report) => findings.map((one) => `${one.state} ${one.function}`).sort();
