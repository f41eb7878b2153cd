// Records how each fault ends a real Node, into ../logs. Linux x64; needs gcc, g++, rustc and zig.
//   node record.mjs [other Node executables, for the messages that Node itself prints]
// A log keeps its TITLE and EXCUSE lines, which say what is expected and are not recorded.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const here = import.meta.dirname;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'recording-'));
const headers = path.join(process.execPath, '../../include/node');
const build = (command, addon) => {
  const [tool, ...args] = command.split(' ');
  execFileSync(tool, [...args, '-o', path.join(folder, addon)], { cwd: here, stdio: 'inherit' });
};

function record(name, node, script, fault) {
  const run = spawnSync(node, ['--max-old-space-size=16', '-e', `require('./recorder.node'); ${script}`], {
    argv0: 'node',
    cwd: folder,
    env: { FAULT: fault },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const file = path.join(here, '../logs', `${name}.log`);
  const expected = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').match(/^(TITLE|EXCUSE): .*/gm) : null;
  const head = [...(expected ?? []), run.signal ? `SIGNAL: ${run.signal}` : `STATUS: ${run.status}`];
  if (run.output[3]) head.push(`RECORD: ${run.output[3].replace('(nil)', '0x0')}`);
  const output = run.stderr
    .replaceAll(folder, '/addon')
    .replaceAll(node, 'node')
    .replace(/^\S*\/lib\/zig\//gm, '/zig/');
  fs.writeFileSync(file, `${head.join('\n')}\n\n${output}`);
}

build('gcc -shared -fPIC recorder.c', 'recorder.node');
build(
  `g++ -shared -fPIC -std=c++20 -w -fstack-protector-all -D_GLIBCXX_ASSERTIONS -I${headers} faults.cc`,
  'faults.node',
);
build('rustc --crate-type cdylib -Awarnings faults.rs', 'unwind.node');
build('rustc --crate-type cdylib -Awarnings -Cpanic=abort faults.rs', 'abort.node');
for (const [addon, ...flags] of [['zig.node'], ['stripped.node', '-OReleaseSafe', '-fstrip']]) {
  fs.copyFileSync(path.join(here, 'faults.zig'), path.join(folder, 'faults.zig'));
  execFileSync('zig', ['build-lib', '-dynamic', '-lc', ...flags, 'faults.zig', `-femit-bin=${addon}`], {
    cwd: folder,
  });
}

const faultsOf = (source, pattern) =>
  [...fs.readFileSync(path.join(here, source), 'utf8').matchAll(pattern)].map((match) => match[1]);
const printedByNode = /^(node|napi|v8)-/;
const faults = faultsOf('faults.cc', /\{"([\w-]+)",\s+\[/g);

for (const fault of faults.filter((fault) => !printedByNode.test(fault))) {
  record(fault, process.execPath, "require('./faults.node')()", fault);
}
for (const fault of faultsOf('faults.rs', /"([\w-]+)" =>/g)) {
  record(`rust-${fault}`, process.execPath, "require('./unwind.node')", fault);
}
record('rust-index-panic-abort', process.execPath, "require('./abort.node')", 'index');
for (const fault of faultsOf('faults.zig', /fault, "([\w-]+)"/g)) {
  record(`zig-${fault}-stripped`, process.execPath, "require('./stripped.node')", fault);
}
record('zig-index', process.execPath, "require('./zig.node')", 'index');
for (const node of [process.execPath, ...process.argv.slice(2)]) {
  const major = parseInt(execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }));
  for (const fault of faults.filter((fault) => printedByNode.test(fault))) {
    record(`${fault}-node${major}`, node, "require('./faults.node')()", fault);
  }
  record(`heap-limit-node${major}`, node, 'for (const all = []; ; ) all.push([{}]);');
}
fs.rmSync(folder, { recursive: true });
