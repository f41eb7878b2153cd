// The `worker` command: runs the tasks of other machines' campaigns on this machine's copy of the target.
import { z } from 'zod';
import type { Options } from '../config/options.js';
import { TECHNIQUES } from '../config/techniques.js';
import type { UserOptions } from '../config/user-options.js';
import type { WorkControl } from './distributed/queue/events.js';
import { serveQueue, type Shift } from './distributed/queue/worker.js';
import { printResult, taskSchema } from './distributed/task-schema.js';
import { traitsOf } from './distributed/traits.js';
import { inspectTarget, type InspectedTarget } from '../executor/inspect.js';
import { readOptions } from '../executor/read-options.js';
import { openSession, type Session } from '../executor/session.js';
import type { Task } from '../executor/task.js';
import { startCovering } from '../executor/start-coverage.js';
import { Secrets } from '../executor/sandbox/secrets.js';
import { hashOfFile } from '../support/file-hash.js';
import { UsageError } from '../support/usage-error.js';

/** All that a campaign may set. Paths, code and the sandbox are this machine's own business. */
const settingsSchema = z.object({
  surface: z.enum(['public', 'native', 'both']),
  without: z.array(z.enum(TECHNIQUES)),
});

async function binariesOf(options: Options): Promise<string[]> {
  const session = await openSession({ ...options, surface: 'both' }, 1);
  const { binaries } = await inspectTarget(session).finally(() => session.close());
  return binaries.map(hashOfFile);
}

async function inspectLike(session: Session, traits: unknown): Promise<InspectedTarget> {
  const found = await inspectTarget(session);
  const own = traitsOf(session, found);
  if (traits === own) return found;
  throw new Error(
    `The run has ${String(traits)}, and this worker has ${own}. Give every worker the same package and config file.`,
  );
}

async function openShift(options: Options, traits: unknown): Promise<Shift<Task>> {
  const session = await openSession(options, options.jobs);
  const { inspected, binaries } = await inspectLike(session, traits).catch(async (error: unknown) => {
    await session.close();
    throw error;
  });
  const coverage = startCovering(session);
  coverage?.add(binaries);
  const free = [...session.executors];
  return {
    parseTask: (data) => taskSchema.parse(data),
    async run(task) {
      const spec = inspected.find(({ spec }) => spec.moduleSet.surface === task.surface)?.spec;
      const executor = spec && free.pop();
      if (!executor) throw new Error(`This worker cannot run a task of the ${task.surface} surface.`);
      return printResult(await executor.runTask(spec, task).finally(() => free.push(executor)));
    },
    close: () => session.close().finally(() => coverage?.close()),
  };
}

export async function work(
  input: UserOptions & { target?: string },
  control: WorkControl = {},
): Promise<void> {
  const options = await readOptions(input);
  if (options.redis === undefined) throw new UsageError('A worker needs a queue. Name it with --redis URL.');
  const secrets = new Secrets(options.env);
  await binariesOf(options).catch((error: unknown) => {
    throw secrets.maskError(error);
  });
  await serveQueue({
    ...control,
    onEvent: (event) =>
      control.onEvent?.(
        event.type === 'refused' ? { ...event, reason: secrets.text(event.reason) } : secrets.mask(event),
      ),
    url: options.redis,
    jobs: options.jobs,
    binaries: () => binariesOf(options),
    open: (campaign) => openShift({ ...options, ...settingsSchema.parse(campaign) }, campaign.traits),
  });
}
