import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { sandboxSupport } from '../../../src/executor/sandbox/support.js';
import { actionNames, attempt, installChild, USERS, type Way } from './harness.js';

const child = installChild();
afterAll(() => rmSync(child, { recursive: true }));

const support = sandboxSupport({ addon: '', launcher: join(child, 'launcher') });
if (!support.available) throw new Error(support.reason);
const { scopesSignals, landlockAbi } = support;

const FORBIDDEN = actionNames(child, 'forbidden.cjs');
const ALLOWED = actionNames(child, 'allowed.cjs');

/** These need a privilege, or a feature of the kernel or file system, that a machine may lack. */
const NOT_EVERYWHERE = [
  ...['fchmodat2', 'setxattr', 'fsetxattr', 'setxattrat', 'set file flags', 'take a lease', 'make a device'],
  ...[
    'ptrace',
    'message queues',
    'keyrings',
    'namespaces',
    'mount',
    'io_uring',
    'bpf',
    'type into a terminal',
  ],
  ...['reserve space past the end', 'the 32-bit ABI'],
];

const UNCONFINED: Way = { steps: [] };
const LAUNCHED: Way = { launcher: true, steps: ['finish'] };
const SERVERS: Record<string, Way> = scopesSignals
  ? {
      'a launched fork server': { launcher: true, steps: ['finishServer'] },
      'a forked fork server': { steps: ['fork', 'confineServer'] },
    }
  : {};
const SINGLES: Record<string, Way> = {
  'a launched Node': LAUNCHED,
  'a forked child': { steps: ['fork', 'confine'] },
  'a launched Node under Landlock ABI 1': { ...LAUNCHED, policy: { maxLandlockAbi: 1 } },
  'a forked child under Landlock ABI 3': { steps: ['fork', 'confine'], policy: { maxLandlockAbi: 3 } },
  ...Object.fromEntries(
    Object.entries(SERVERS).map(([name, way]) => [
      `a worker of ${name}`,
      { ...way, steps: [...way.steps, 'fork', 'forbidFork'] },
    ]),
  ),
};

const all = (names: string[], result: unknown) => Object.fromEntries(names.map((name) => [name, result]));

describe.each(Object.entries(USERS))('as %s', { timeout: 30_000 }, (_, user) => {
  const run = (way: Way, ...names: string[]) => attempt(child, user, way, names);
  const resultsOf = async (way: Way, ...names: string[]) => {
    const { results, status, stderr } = await run(way, ...names);
    expect(status, stderr).toBe(0);
    return results;
  };

  test('unconfined, the forbidden actions succeed', async () => {
    const { results, changedOutside } = await run(UNCONFINED, ...FORBIDDEN);
    const everywhere = FORBIDDEN.filter((name) => !NOT_EVERYWHERE.includes(name));
    expect(results).toMatchObject(all(everywhere, 'ok'));
    expect(changedOutside).toBe(true);
    const others = [
      'setpgid',
      'signal the parent',
      'signal the process group',
      'write past 256 MiB',
      'listen',
    ];
    expect(await resultsOf(UNCONFINED, ...others)).toEqual(all(others, 'ok'));
  });

  describe.each(Object.entries({ ...SINGLES, ...SERVERS }))('%s', (_, way) => {
    test('is refused every forbidden action', async () => {
      const names = [...FORBIDDEN, 'setpgid'];
      const { results, changedOutside, stderr } = await run(way, ...names);
      expect(results, stderr).toEqual({
        ...all(names, expect.stringMatching(/^(EPERM|EACCES)$/)),
        // Landlock's answer where a link would give a file more rights.
        'write through a hard link': 'EXDEV',
      });
      expect(changedOutside).toBe(false);
    });

    test('does ordinary work', async () => {
      expect(await resultsOf(way, ...ALLOWED)).toEqual(all(ALLOWED, 'ok'));
    });

    test('has its limits, on every thread', async () => {
      const results = await resultsOf(way, 'write past 256 MiB', 'work on the thread pool', 'describe');
      expect(results['write past 256 MiB']).toBe('EFBIG');
      const { limits, oomScore, threads } = results.describe;
      expect(limits).toMatch(/core file size +[01] +[01] /);
      expect(Number(/open files +\d+ +(\d+)/.exec(limits)?.[1])).toBeLessThanOrEqual(4096);
      expect(oomScore).toBe(1000);
      expect(threads.length).toBeGreaterThan(1);
      const states = new Set(
        threads.map((status) => status.match(/^(CapPrm|NoNewPrivs|Seccomp).*/gm).join()),
      );
      expect([...states]).toEqual([expect.stringMatching(/CapPrm:\t0+[04],NoNewPrivs:\t1,Seccomp:\t2/)]);
    });

    test('aborts with SIGABRT', async () => {
      expect((await run(way, 'abort')).status).toBe(128 + constants.signals.SIGABRT);
    });
  });

  test.each(Object.entries(SINGLES))('%s signals neither its parent nor its group', async (_, way) => {
    const names = ['signal the parent', 'signal the process group'];
    expect(await resultsOf(way, ...names)).toEqual(all(names, 'EPERM'));
  });

  describe.each(Object.entries(SERVERS))('%s', (_, way) => {
    test('ends its workers, which cannot signal one another', async () => {
      expect(await resultsOf(way, 'end a worker', 'signal a sibling')).toEqual({
        'end a worker': [constants.signals.SIGKILL, constants.signals.SIGKILL],
        'signal a sibling': constants.errno.EPERM,
      });
    });

    test('forks no more once the addon has tried to', async () => {
      expect(await resultsOf(way, 'fork a worker')).toEqual({ 'fork a worker': 0 });
      expect(await resultsOf(way, 'fork', 'fork a worker')).toEqual(all(['fork', 'fork a worker'], 'EPERM'));
    });
  });

  test.each([[['finish']], ...(scopesSignals ? [[['finishServer', 'fork', 'forbidFork']]] : [])])(
    'dies with its parent after %j',
    async (steps) => {
      // The attempt ends only when every process that holds the child's output has.
      const { status } = await attempt(child, user, { launcher: true, steps }, ['sleep for good'], (shell) =>
        shell.stdout?.once('readable', () => shell.kill('SIGKILL')),
      );
      expect(status).toBe(null);
    },
  );

  test('the policy can open Unix sockets, step by step', async () => {
    const names = ['listen', 'connect to a Unix socket', 'connect to an abstract socket', 'connect over TCP'];
    const under = async (unixSockets?: 'bind' | 'connect') =>
      Object.values(await resultsOf({ ...LAUNCHED, policy: { unixSockets } }, ...names));
    expect(await under()).toEqual(['EPERM', 'EPERM', 'EPERM', 'EPERM']);
    expect(await under('bind')).toEqual(['ok', 'EPERM', 'EPERM', 'EPERM']);
    expect(await under('connect')).toEqual(['ok', 'ok', 'ok', 'EPERM']);
  });

  test.runIf(landlockAbi >= 2)('files move between scratch folders from Landlock ABI 2', async () => {
    const under = (maxLandlockAbi: number) =>
      resultsOf({ ...LAUNCHED, policy: { maxLandlockAbi } }, 'rename across folders');
    expect(await under(1)).toEqual({ 'rename across folders': 'EXDEV' });
    expect(await under(2)).toEqual({ 'rename across folders': 'ok' });
  });

  test.each<[string, Way]>([
    ['other threads are running', { steps: ['confine'] }],
    ['the launcher did not start it', { steps: ['finish'] }],
    ['its fork server is not confined', { steps: ['fork', 'forbidFork'] }],
    ['ABI 6 or later', { steps: ['fork', 'confineServer'], policy: { maxLandlockAbi: 5 } }],
    ['must be JSON with lists of paths', { steps: ['fork', 'confine'], policy: { read: undefined } }],
    ['opening /no/such: No such file', { steps: ['fork', 'confine'], policy: { write: ['/no/such'] } }],
    ['launcher: opening /no/such: No such file', { ...LAUNCHED, policy: { write: ['/no/such'] } }],
  ])('stops with "%s"', async (message, way) => {
    const { status, stderr } = await run(way);
    expect(stderr).toContain(message);
    expect(status).not.toBe(0);
  });
});
