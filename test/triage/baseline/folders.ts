import type { Program } from '../../../src/program/program.js';
import { openOutputFolder } from '../../../src/report/folder.js';
import type { Evidence, Finding, Report } from '../../../src/report/report.js';
import { results } from '../../report/results.js';

/** `addon[name](argument)` */
export function callOf(name: string, argument: string | number = 0): Program {
  const holder = { kind: 'export' as const, module: 0, path: [] };
  const value =
    typeof argument === 'string'
      ? { kind: 'string' as const, value: argument }
      : { kind: 'number' as const, value: argument };
  return { steps: [{ op: 'call', id: 0, entry: name, access: 'call', holder, key: name, args: [value] }] };
}

function evidenceOf({ id, function: name, kind }: Finding, argument: string): Evidence {
  const excerpt = `addon.${name}('${argument}');`;
  return {
    script: `const addon = require(process.env.BINDING_FUZZ_TARGET ?? '/home/ci/a.node');\n\n${excerpt}\n`,
    excerpt,
    output: `output of ${id}\n`,
    record: {
      formatVersion: 1,
      id,
      function: name,
      kind,
      site: 'a.node+0x10',
      target: '/home/ci/a.node',
      root: '/home/ci/a.node',
      timeoutMs: 2000,
      runs: 1,
      surface: 'native',
      modules: [{ file: 'a.node' }],
      program: callOf(name, argument),
    },
  };
}

/** Writes an output folder. The program of each finding passes `argument`, or else the finding's id. */
export function writeRun(
  dir: string,
  findings: Finding[],
  rest: Partial<Report> = {},
  argument?: string,
): string {
  const report = { ...results(findings).report, ...rest };
  const evidence = new Map(findings.map((found) => [found.id, evidenceOf(found, argument ?? found.id)]));
  for (const { id, repro } of report.notes) {
    if (repro) evidence.set(id, { script: `// note ${id}\n`, excerpt: '', output: '' } as Evidence);
  }
  openOutputFolder(dir).write({ report, evidence });
  return dir;
}
