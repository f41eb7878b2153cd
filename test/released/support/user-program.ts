// Children start from the built package only, so what loads an addon is called as a user would call it.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/fixtures.js';
import { runNode } from '../../support/process.js';

/** Lets the files in `cwd` import binding-fuzz and fast-check. */
export function installProduct(cwd: string): void {
  writeFileSync(join(cwd, 'package.json'), '{ "name": "project" }');
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/binding-fuzz'));
  symlinkSync(join(ROOT, 'node_modules/fast-check'), join(cwd, 'node_modules/fast-check'));
}

/** Runs a module in `cwd`, and gives the JSON that it prints. */
export async function runUserProgram(cwd: string, source: string) {
  writeFileSync(join(cwd, 'program.mjs'), source);
  const { status, stdout, stderr } = await runNode(['program.mjs'], { cwd });
  if (status !== 0) throw new Error(`the program gave status ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}
