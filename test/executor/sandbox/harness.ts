import { execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { PRODUCT_ROOT } from '../../../src/support/product.js';
import type { Policy } from '../../../src/protocol/policy.js';
import { buildPolicy } from '../../../src/executor/sandbox/build-policy.js';
import { confinedCommand } from '../../../src/executor/sandbox/command.js';

const require = createRequire(import.meta.url);
const RELEASE = join(PRODUCT_ROOT, 'build/Release');
const NOBODY = { uid: 65534, gid: 65534 };

export type User = { uid?: number; gid?: number };

/** Root also tests as an ordinary user, unless its Node lies where that user cannot run it. */
export const USERS: Record<string, User> =
  process.getuid?.() !== 0
    ? { 'an ordinary user': {} }
    : {
        root: {},
        ...(spawnSync(process.execPath, ['-v'], NOBODY).status === 0 && { 'an ordinary user': NOBODY }),
      };

export interface Way {
  launcher?: boolean;
  /** See STEPS in child/main.cjs. */
  steps: string[];
  policy?: Partial<Policy>;
}

/** Copies the child's files and the launcher to a folder that every user can read, and builds its addon. */
export function installChild(): string {
  const folder = fs.mkdtempSync(join(tmpdir(), 'sandbox-child-'));
  fs.cpSync(join(import.meta.dirname, 'child'), folder, { recursive: true });
  fs.copyFileSync(join(RELEASE, 'launcher'), join(folder, 'launcher'));

  const objects = join(RELEASE, 'obj.target/binding_fuzz/native/sandbox');
  const includes = [
    join(PRODUCT_ROOT, 'native'),
    join(process.execPath, '../../include/node'),
    dirname(require.resolve('node-addon-api')),
  ];
  execFileSync('c++', [
    ...['-std=gnu++17', '-shared', '-fPIC', '-fno-exceptions', '-DNAPI_DISABLE_CPP_EXCEPTIONS'],
    ...includes.map((path) => `-I${path}`),
    ...['-o', join(folder, 'system.node'), join(folder, 'system.cc')],
    ...fs.readdirSync(objects).map((name) => join(objects, name)),
  ]);

  const macros = execFileSync('c++', ['-E', '-dM', '-xc', '-'], {
    input: '#include <sys/syscall.h>',
  }).toString();
  const numbers = [...macros.matchAll(/__NR(?:3264)?_(\w+) (\d+)/g)].map(([, name, number]) => [
    name,
    +number,
  ]);
  fs.writeFileSync(join(folder, 'syscall-numbers.json'), JSON.stringify(Object.fromEntries(numbers)));
  execFileSync('chmod', ['-R', 'a+rX', folder]);
  return folder;
}

/** Files, listeners and a process of the user's own, for one child to aim at. */
async function makeWorld(user: User) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sandbox-world-')));
  const [scratch, outside, secret] = ['scratch', 'outside', 'secret'].map((name) => join(root, name));
  const [readable, socket, abstract] = [join(outside, 'file'), join(outside, 'socket'), basename(root)];
  for (const folder of [outside, join(scratch, 'mount')]) fs.mkdirSync(folder, { recursive: true });
  const spares = ['to-remove', 'to-rename', 'to-move', 'to-lease'].map((name) => join(outside, name));
  for (const file of [secret, readable, ...spares]) fs.writeFileSync(file, 'content');

  const addresses = [{ host: '127.0.0.1', port: 0 }, { path: socket }, { path: `\0${abstract}` }];
  const servers: Server[] = addresses.map((address) =>
    createServer((peer) => peer.destroy()).listen(address),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  if (user.uid) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, root]);
  const bystander = spawn('cat', { ...user, env: { PATH: process.env.PATH } });

  const { port } = servers[0].address() as AddressInfo;
  return {
    world: { root, scratch, outside, secret, readable, socket, abstract, port, bystander: bystander.pid },
    dispose() {
      bystander.kill();
      for (const server of servers) server.close();
      fs.rmSync(root, { recursive: true });
    },
  };
}

/** Any change to a file or to its metadata moves its ctime. */
function changeTimes(folder: string): string {
  const names = ['.', ...fs.readdirSync(folder)];
  return names.map((name) => `${name} ${fs.lstatSync(join(folder, name), { bigint: true }).ctimeNs}`).join();
}

export async function attempt(
  child: string,
  user: User,
  way: Way,
  names: string[],
  whileRunning?: (shell: ChildProcess) => void,
) {
  const { world, dispose } = await makeWorld(user);
  try {
    const request = { scratch: [world.scratch], read: [world.outside, '/dev/ptmx'], write: [], env: {} };
    const policy = { ...buildPolicy({ targets: [child], ...request }), ...way.policy };
    const job = JSON.stringify({ steps: way.steps, policy, names, world });
    const nodeArgs = ['--single-threaded', join(child, 'main.cjs'), job];
    const { file, args } = way.launcher
      ? confinedCommand({ addon: '', launcher: join(child, 'launcher') }, policy, nodeArgs)
      : { file: process.execPath, args: nodeArgs };

    const before = changeTimes(world.outside);
    // A process group of its own, which the shell leads so that the child could leave it.
    const options = { ...user, cwd: world.scratch, env: {}, detached: true };
    const shell = spawn('/bin/sh', ['-c', '"$@"; exit $?', 'sh', file, ...args], options);
    whileRunning?.(shell);
    const [stdout, stderr, [status]] = await Promise.all([
      text(shell.stdout),
      text(shell.stderr),
      once(shell, 'close'),
    ]);
    const results = status === 0 ? JSON.parse(stdout) : {};
    return { results, status, stderr, changedOutside: changeTimes(world.outside) !== before };
  } finally {
    dispose();
  }
}

/** The names of the actions in one of the child's files. */
export function actionNames(child: string, file: string): string[] {
  const script = `JSON.stringify(Object.keys(require(${JSON.stringify(join(child, file))})))`;
  return JSON.parse(execFileSync(process.execPath, ['-p', script], { encoding: 'utf8' }));
}
