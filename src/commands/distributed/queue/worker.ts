import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { isRecord } from '../../../support/unknown.js';
import { VERSION } from '../../../support/version.js';
import { answer, BEAT_MS, leave, PREFIX, readCampaigns, sweep, type Announcement } from './board.js';
import { connect, within, type Connection } from './connection.js';
import type { WorkControl } from './events.js';

/** A worker's part in one campaign. */
export interface Shift<Task> {
  /** Throws if what came from the queue is malformed. */
  parseTask(data: unknown): Task;
  /** Gives plain JSON. */
  run(task: Task): Promise<unknown>;
  close(): void | Promise<void>;
}

export interface ServeOptions<Task> extends WorkControl {
  url: string;
  /** Tasks at once. */
  jobs: number;
  /** The SHA-256 hashes of this worker's binaries. Asked for each campaign, since they may be rebuilt. */
  binaries: () => string[] | Promise<string[]>;
  /** The settings in `campaign` are unchecked. To throw is to refuse the campaign. */
  open: (campaign: Announcement) => Shift<Task> | Promise<Shift<Task>>;
}

/** The task of a worker that is killed is offered again after the lock's time and at most two checks. */
const RECOVERY = { lockDuration: 2500, stalledInterval: 500, maxStalledCount: 3 };
const FINISH_MS = 10_000;
const REDIS_MS = 2000;

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

async function admit<Task>(
  campaign: Announcement | undefined,
  options: ServeOptions<Task>,
): Promise<Shift<Task>> {
  if (!campaign) throw new Error('Its description is malformed.');
  if (campaign.version !== VERSION) {
    throw new Error(`The run uses binding-fuzz ${campaign.version}, and this worker has ${VERSION}.`);
  }
  const own = await options.binaries();
  if (campaign.binaries.length === 0 || campaign.binaries.some((hash) => !own.includes(hash))) {
    const show = (hashes: string[]) => hashes.map((hash) => hash.slice(0, 12)).join(', ') || 'none';
    throw new Error(
      `The run fuzzes another binary (SHA-256 ${show(campaign.binaries)}) than this worker has (${show(own)}). ` +
        'Give every worker the same build.',
    );
  }
  return options.open(campaign);
}

/** Works until the campaign is over or the signal comes. Gives the number of tasks done. */
async function serve<Task>(
  { bullmq, redis }: Connection,
  id: string,
  shift: Shift<Task>,
  { jobs, signal, onEvent }: ServeOptions<Task>,
): Promise<number> {
  const name = randomUUID();
  const perform = async ({ data }: { data: unknown }) => {
    let task: Task;
    try {
      task = shift.parseTask(isRecord(data) ? data.task : undefined);
    } catch (error) {
      throw new bullmq.UnrecoverableError(`The task is malformed: ${messageOf(error)}`);
    }
    return shift.run(task);
  };
  const worker = new bullmq.Worker(id, perform, {
    connection: redis,
    prefix: PREFIX,
    concurrency: jobs,
    autorun: false,
    ...RECOVERY,
  });
  let tasks = 0;
  worker.on('completed', () => tasks++);
  worker.on('failed', (_, { message }) =>
    onEvent?.({ type: 'problem', message: `A task failed: ${message}` }),
  );
  // These are lost connections and lost locks, after which the task is offered again.
  worker.on('error', () => undefined);
  // One that loses its connection as it starts never recovers, so after any loss we leave and join anew.
  let sound = true;
  const spoil = () => (sound = false);
  redis.once('close', spoil);
  worker
    .waitUntilReady()
    .then(() => worker.run())
    .then(spoil, spoil);
  try {
    for (let beat = 0; sound && !signal?.aborted; beat++) {
      if ((await within(REDIS_MS, answer(redis, id, name, { jobs: jobs, beat }))) === false) break;
      await setTimeout(BEAT_MS);
    }
  } finally {
    redis.off('close', spoil);
    await within(FINISH_MS, worker.close(redis.status !== 'ready'));
    await shift.close();
    await within(
      REDIS_MS,
      leave(redis, id, name).then(() => sweep(redis, id)),
    );
  }
  return tasks;
}

/** Serves one campaign after another, until the signal comes. */
export async function serveQueue<Task>(options: ServeOptions<Task>): Promise<void> {
  const { signal, onEvent } = options;
  const connection = await connect(options.url);
  const { redis, place } = connection;
  const refused = new Set<string>();

  async function takeNext(): Promise<void> {
    const campaigns = (await within(REDIS_MS, readCampaigns(redis))) ?? [];
    const [id, campaign] = [...campaigns].find(([id]) => !refused.has(id)) ?? [];
    if (id === undefined) return;
    let shift: Shift<Task>;
    try {
      shift = await admit(campaign, options);
    } catch (error) {
      const reason = messageOf(error);
      refused.add(id);
      onEvent?.({ type: 'refused', campaign: id, reason });
      await within(REDIS_MS, answer(redis, id, randomUUID(), { refusal: reason }));
      return;
    }
    onEvent?.({ type: 'joined', campaign: id });
    const tasks = await serve(connection, id, shift, options);
    onEvent?.({ type: 'left', campaign: id, tasks });
  }

  let lastProblem: string | undefined;
  const complain = (message: string) => {
    if (message !== lastProblem) onEvent?.({ type: 'problem', message });
    lastProblem = message;
  };
  redis.on('reconnecting', () => complain(`The connection to ${place} is lost. Trying again.`));
  redis.on('ready', () => {
    lastProblem = undefined;
    onEvent?.({ type: 'waiting', redis: place });
  });
  onEvent?.({ type: 'waiting', redis: place });
  while (!signal?.aborted) {
    if (redis.status === 'ready') await takeNext().catch((error) => complain(messageOf(error)));
    await setTimeout(BEAT_MS);
  }
  redis.disconnect();
}
