import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { describe, expect, test, type TestContext } from 'vitest';
import { z } from 'zod';
import { openQueue, type QueueOptions } from '../../../src/commands/distributed/queue/coordinator.js';
import { ROOT } from '../../support/fixtures.js';
import { runNode, startNode } from '../../support/process.js';
import { PASSWORD, startRedis } from '../../support/redis.js';
import { scratch } from '../../support/scratch.js';

const resultSchema = z.object({ product: z.number(), ballast: z.string().optional() });
type Result = z.infer<typeof resultSchema>;
const PATIENT = { timeout: 60_000, interval: 100 };

async function remote({ onTestFinished, expect }: TestContext) {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  return {
    redis,
    worker(hash = 'aa', temper = '') {
      const started = startNode([join(import.meta.dirname, 'worker.mjs'), redis.url, hash, temper]);
      onTestFinished(() => void started.child.kill('SIGKILL'));
      const says = (text: string) => expect.poll(() => started.printed.stdout, PATIENT).toContain(text);
      return { ...started, says };
    },
    async open(factor = 2, rest: Partial<QueueOptions<Result>> = {}) {
      const campaign = { binaries: ['aa'], factor };
      const parseResult = (data: unknown) => resultSchema.parse(data);
      const queue = await openQueue({ url: redis.url, campaign, parseResult, patienceMs: 60_000, ...rest });
      onTestFinished(() => queue.close());
      return queue;
    },
  };
}

describe.concurrent('the queue', () => {
  test('loses no task when a worker is killed, and leaves nothing in Redis', async (context) => {
    const { redis, worker, open } = await remote(context);
    const doomed = worker('aa', 'stuck');
    const queue = await open();
    const ballast = 'é\0\ud800'.repeat(20_000);
    const numbers = Array.from({ length: 20 }, (_, n) => n);
    const all = Promise.all(numbers.map((n) => queue.run({ n, ballast })));
    await doomed.says('"n":1');
    worker();
    await context.expect.poll(() => queue.workers(), PATIENT).toBe(4);
    doomed.child.kill('SIGKILL');
    expect(await all).toEqual(numbers.map((n) => ({ product: 2 * n, ballast })));
    await context.expect.poll(() => queue.workers(), PATIENT).toBe(2);
    await queue.close();
    await context.expect.poll(() => redis.command('keys', '*'), PATIENT).toBe('');
  });

  test('a worker serves run after run, rejects bad tasks, and ends when interrupted', async (context) => {
    const { redis, worker, open } = await remote(context);
    const serving = worker();
    const first = await open(2);
    await expect(first.run({ n: -1 })).rejects.toThrow(/kept failing.*a negative number/);
    await expect(first.run({ n: 'process.exit()' })).rejects.toThrow('The task is malformed');
    expect(await first.run({ n: 4 })).toEqual({ product: 8 });
    await first.close();
    const second = await open(3, {
      parseResult: (data) => resultSchema.refine((one) => one.product > 3).parse(data),
    });
    expect(await second.run({ n: 4 })).toEqual({ product: 12 });
    await expect(second.run({ n: 1 })).rejects.toThrow(z.ZodError);
    serving.child.kill('SIGINT');
    const { status, stdout, stderr } = await serving.ended;
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout.match(/"n":-1/g)).toHaveLength(3);
    expect(stdout.match(/"closed"/g)).toHaveLength(2);
    expect(stdout).not.toMatch(new RegExp(`${PASSWORD}|"n":"process`));
    const unserved = expect(second.run({ n: 1 })).rejects.toThrow('closed');
    await second.close();
    await unserved;
    expect(redis.command('keys', '*')).toBe('');
  });

  test('a worker refuses another binary or version, and the run is told why', async (context) => {
    const { worker, open } = await remote(context);
    const stranger = worker('bb');
    const queue = await open(2, { patienceMs: 300 });
    await context.expect.poll(() => queue.refusals(), PATIENT).toHaveLength(1);
    await expect(queue.run({ n: 1 })).rejects.toThrow(/No worker.*another binary \(SHA-256 aa\).*\(bb\)/);
    await open(2, { campaign: { binaries: ['bb'], version: '0.0.1' } });
    await stranger.says('The run uses binding-fuzz 0.0.1');
    expect(stranger.printed.stdout).not.toMatch(/joined|started/);
  });

  test('a run outlasts a restart of Redis', async (context) => {
    const { redis, worker, open } = await remote(context);
    const doomed = worker('aa', 'stuck');
    const queue = await open();
    const result = queue.run({ n: 5 });
    await doomed.says('started');
    const survivor = worker();
    await survivor.says('joined');
    doomed.child.kill('SIGKILL');
    await redis.stop();
    const again = await startRedis(redis.port);
    context.onTestFinished(() => again.stop());
    expect(await result).toEqual({ product: 10 });
    await queue.close();
  });

  test('a worker clears up after a coordinator that was killed', async (context) => {
    const { redis, worker } = await remote(context);
    const id = '00000000-0000-0000-0000-000000000000';
    redis.command('sadd', 'binding-fuzz:campaigns', id);
    redis.command('mset', `binding-fuzz:${id}:meta`, '1', 'not-ours', '1');
    worker();
    await context.expect.poll(() => redis.command('keys', '*'), PATIENT).toBe('not-ours');
  });

  test('says why Redis cannot be used, and never shows the password', async (context) => {
    const { redis, open } = await remote(context);
    const refusal = (url: string) => open(2, { url }).then(String, (error) => inspect(error));
    const messages = [
      await refusal(redis.url.replace('@', 'x@')),
      await refusal(redis.url.replace('@', '/x@')),
      await refusal(redis.url.replace('redis:', 'http:')),
    ];
    const queue = await open(2, { patienceMs: 300 });
    await redis.stop();
    messages.push(await refusal(redis.url), await queue.run({ n: 1 }).then(String, inspect));
    expect(messages).toEqual(
      [
        /UsageError.*WRONGPASS/,
        /expected redis:/,
        /expected redis:/,
        /127\.0\.0\.1.*ECONNREFUSED/,
        /connection is lost/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(messages.join()).not.toContain(PASSWORD);
  });

  test('says what to install when the optional packages are missing', async (context) => {
    const { redis } = await remote(context);
    const bare = scratch({ 'package.json': '{"type":"module"}' });
    for (const file of ['commands/distributed/queue/connection.js', 'support/usage-error.js'])
      fs.cpSync(join(ROOT, 'dist', file), join(bare, file));
    const code = `(await import('${pathToFileURL(bare)}/commands/distributed/queue/connection.js')).connect('${redis.url}')`;
    expect((await runNode(['--input-type=module', '-e', code])).stderr).toMatch(
      /UsageError: .*npm install .*bullmq ioredis/,
    );
  });
});
