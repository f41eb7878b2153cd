import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { UsageError } from '../../../support/usage-error.js';
import { VERSION } from '../../../support/version.js';
import { announce, BEAT_MS, PREFIX, readAnswers, sweep, withdraw } from './board.js';
import { connect, within } from './connection.js';
import { Roster } from './roster.js';

export interface QueueOptions<Result> {
  url: string;
  /** `binaries` are SHA-256 hashes. The rest is plain JSON for the workers' `open`. */
  campaign: { binaries: string[]; version?: string; [executorConfig: string]: unknown };
  /** Throws if a worker's result is malformed. */
  parseResult: (data: unknown) => Result;
  /** How long a task waits while there is no worker, or no Redis. Default: 10 s. */
  patienceMs?: number;
}

export interface TaskQueue<Task, Result> {
  /** Rejects if the task keeps failing, if no worker is left to run it, or on `close`. */
  run(task: Task): Promise<Result>;
  /** How many tasks the workers that are present can run at once. */
  workers(): Promise<number>;
  /** Why workers have turned the campaign down. */
  refusals(): string[];
  /** Says so while the connection is lost. */
  loss(): string | undefined;
  /** Leaves nothing in Redis. */
  close(): Promise<void>;
}

const ATTEMPTS = 3;
/** Events carry results, so few are kept. A task whose event was lost is looked up after `OVERDUE_MS`. */
const EVENTS_KEPT = 500;
const OVERDUE_MS = 2000;
const CLOSE_MS = 3000;

const ignore = () => undefined;

export async function openQueue<Task, Result>(
  options: QueueOptions<Result>,
): Promise<TaskQueue<Task, Result>> {
  const { parseResult, patienceMs = 10_000 } = options;
  const { bullmq, redis, place } = await connect(options.url);
  const id = randomUUID();
  const campaign = { version: VERSION, ...options.campaign };
  try {
    await announce(redis, id, campaign);
  } catch (error) {
    redis.disconnect();
    throw new UsageError(`Cannot write to Redis at ${place}: ${(error as Error).message}`);
  }
  const shared = { connection: redis, prefix: PREFIX };
  const queue = new bullmq.Queue(id, { ...shared, streams: { events: { maxLen: EVENTS_KEPT } } });
  const events = new bullmq.QueueEvents(id, { ...shared, lastEventId: '0' });
  const roster = new Roster();
  const pending = new Map<string, { task: Task; lookedAt: number; end: (result: () => Result) => void }>();
  let submitted = 0;
  let servedAt = performance.now();
  let closed = false;

  function finish(jobId: string, result: () => Result): void {
    pending.get(jobId)?.end(result);
    if (pending.delete(jobId) && !closed) queue.remove(jobId).catch(ignore);
  }
  const complete = (jobId: string, data: unknown) => finish(jobId, () => parseResult(data));
  const fail = (jobId: string, message: string) =>
    finish(jobId, () => {
      throw new Error(message);
    });
  const giveUp = (jobId: string, why: string) => fail(jobId, `A task kept failing on the workers: ${why}`);
  const submit = (jobId: string, task: Task) => queue.add('task', { task }, { jobId, attempts: ATTEMPTS });

  async function lookUpOverdue(): Promise<void> {
    for (const [jobId, waiting] of pending) {
      if (performance.now() - waiting.lookedAt < OVERDUE_MS) continue;
      waiting.lookedAt = performance.now();
      const job = await queue.getJob(jobId);
      if (!pending.has(jobId) || (job && !job.finishedOn)) continue;
      // Redis was restarted, and has lost it.
      if (!job) await submit(jobId, waiting.task);
      else if (await job.isCompleted()) complete(jobId, job.returnvalue);
      else giveUp(jobId, job.failedReason);
    }
  }

  async function beat(): Promise<void> {
    await announce(redis, id, campaign);
    roster.update(await readAnswers(redis, id));
    await lookUpOverdue();
  }

  async function keepBeating(): Promise<void> {
    while (!closed) {
      await beat().catch(ignore);
      await setTimeout(BEAT_MS);
    }
  }

  // Apart from the beat, which stands still while Redis is away.
  const watchdog = setInterval(() => {
    if (roster.jobs > 0 || pending.size === 0) servedAt = performance.now();
    if (performance.now() - servedAt < patienceMs) return;
    const why = redis.status === 'ready' ? 'No worker serves this run' : 'The connection is lost';
    for (const jobId of pending.keys()) fail(jobId, [`${why} at ${place}.`, ...roster.refusals].join(' '));
  }, BEAT_MS);

  queue.on('error', ignore);
  events.on('error', ignore);
  events.on('completed', ({ jobId, returnvalue }) => complete(jobId, returnvalue));
  events.on('failed', ({ jobId, failedReason }) => giveUp(jobId, failedReason));
  const beating = keepBeating();

  async function cleanUp(): Promise<void> {
    await beating;
    await withdraw(redis, id);
    // Until it has left, a worker may write keys again.
    for (const start = performance.now(); roster.jobs > 0 && performance.now() - start < CLOSE_MS / 2;) {
      await setTimeout(BEAT_MS / 4);
      roster.update(await readAnswers(redis, id));
    }
    await sweep(redis, id);
  }

  return {
    async run(task) {
      if (closed) throw new Error('The queue is closed.');
      const jobId = `task-${++submitted}`;
      const result = await new Promise<() => Result>((end) => {
        pending.set(jobId, { task, lookedAt: performance.now(), end });
        submit(jobId, task).catch((error: Error) => fail(jobId, `Cannot queue a task: ${error.message}`));
      });
      return result();
    },
    workers: () => Promise.resolve(closed ? 0 : roster.jobs),
    refusals: () => [...roster.refusals],
    loss: () =>
      redis.status === 'ready'
        ? undefined
        : `The connection to ${place} was lost, and had not come back when the search ended.`,
    async close() {
      if (closed) return;
      closed = true;
      clearInterval(watchdog);
      for (const jobId of pending.keys()) fail(jobId, 'The queue is closed.');
      await within(CLOSE_MS, cleanUp().catch(ignore));
      await within(CLOSE_MS, Promise.allSettled([events.close(), queue.close()]));
      redis.disconnect();
    },
  };
}
