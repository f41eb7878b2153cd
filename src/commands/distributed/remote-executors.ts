// Gives tasks to the workers of a queue, beside this machine's own executors. Triage stays here.
import { setTimeout } from 'node:timers/promises';
import type { LaunchSpec } from '../../executor/executor-config.js';
import type { Session } from '../../executor/session.js';
import { focusesOf, type Task, type TaskResult, type TaskRunner } from '../../executor/task.js';
import { plainNote, type NoteDraft } from '../../protocol/note-draft.js';
import type { TargetState } from '../../search/target-state.js';
import { hashOfFile } from '../../support/file-hash.js';
import type { Log } from '../../support/log.js';
import { openQueue } from './queue/coordinator.js';
import { parseResult } from './task-schema.js';
import { traitsOf } from './traits.js';

const POLL_MS = 100;

/** The run, as its workers need it. */
export interface Coordinator {
  readonly isSearching: boolean;
  /** Has the executor run the next task. False when there is nothing to call. */
  fuzzOn(executor: TaskRunner): Promise<boolean>;
  /** Runs a task on this machine after all. */
  handBack(spec: LaunchSpec, task: Task): Promise<TaskResult>;
  note(draft: NoteDraft): void;
}

export interface RemoteExecutors {
  /** Ends when the search does, and the last task is back. */
  work(): Promise<void>;
  close(): Promise<void>;
}

export async function openRemoteExecutors(
  url: string,
  session: Session,
  targetState: TargetState,
  run: Coordinator,
  log: Log,
): Promise<RemoteExecutors> {
  const { surface, without } = session.options;
  const queue = await openQueue<Task, TaskResult>({
    url,
    campaign: {
      binaries: targetState.binaries.map(hashOfFile),
      traits: traitsOf(session, targetState),
      surface,
      without,
    },
    parseResult,
  });
  let closed = false;

  const runTask: TaskRunner['runTask'] = (spec, task) =>
    queue.run(task).then(
      (result) => ({ ...result, isRemote: true }),
      (error: Error) => {
        if (closed) throw error;
        log.warn({ entries: focusesOf(task.job), why: error.message }, 'a task came back undone');
        return run.handBack(spec, task);
      },
    );

  const remote = { runTask };

  async function work(): Promise<void> {
    const running = new Set<Promise<unknown>>();
    const errors: unknown[] = [];
    while (!closed && errors.length === 0 && (run.isSearching || running.size > 0)) {
      const jobs = await queue.workers();
      for (let free = jobs - running.size; free > 0 && run.isSearching; free--) {
        const job = (async () => {
          while (
            !closed &&
            run.isSearching &&
            running.size <= (await queue.workers()) &&
            (await run.fuzzOn(remote))
          );
        })();
        const ended: Promise<unknown> = job
          .catch((error) => closed || errors.push(error))
          .finally(() => running.delete(ended));
        running.add(ended);
      }
      await setTimeout(POLL_MS);
    }
    for (const message of queue.refusals()) run.note(plainNote('worker', message));
    const loss = closed ? undefined : queue.loss();
    if (loss) run.note(plainNote('redis', loss));
    if (errors.length > 0) throw errors[0];
  }

  return { work, close: () => ((closed = true), queue.close()) };
}
