// A git repository with an addon of many functions, for a commit to change.
import { execFileSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from '../../target/coverage/addons.js';
import { git } from '../../support/git.js';
import { scratch } from '../../support/scratch.js';

const body = (index: number) => `
__attribute__((noinline)) static uint32_t share${index}(uint32_t total, uint32_t parts) {
  volatile uint32_t each${index} = parts | 1;
  if (parts == ${1000 + index}) each${index} = total % 7;
  if (each${index} == 0) return 0;
  return (total + ${index}) / each${index};
}

FUNCTION(divide${index}) {
  ARGUMENTS(2);
  uint32_t total, parts;
  if (!get_uint(env, argv[0], &total) || !get_uint(env, argv[1], &parts)) return NULL;
  return number(env, share${index}(total, parts));
}
`;

export function sourceOf(functions: number): string {
  const indices = Array.from({ length: functions }, (_, index) => index);
  const exported = indices.map((index) => `  DEFINE(exports, METHOD("divide${index}", divide${index}));\n`);
  return `#include "support.h"\n${indices.map(body).join('')}\nNAPI_MODULE_INIT() {\n${exported.join('')}  return exports;\n}\n`;
}

/** Commits `before`, then `after`, and builds the latter as addon.node. `strip` holds arguments for that tool. */
export async function changedProject(before: string, after: string, ...strip: string[]): Promise<string> {
  const cwd = scratch({ 'src/my addon.c': before });
  const source = join(cwd, 'src/my addon.c');
  git(cwd, 'init');
  git(cwd, 'add', '.');
  git(cwd, 'commit', '-m', 'Before');
  writeFileSync(source, after);
  git(cwd, 'commit', '-am', 'After');
  copyFileSync(await compile(source, '-g', '-O1'), join(cwd, 'addon.node'));
  if (strip.length > 0) execFileSync('strip', [...strip, 'addon.node'], { cwd });
  return cwd;
}
