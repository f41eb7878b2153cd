// Gives slices to the workers of a queue, beside this machine's own executors. Triage stays here.
import { setTimeout } from 'node:timers/promises';
import { openQueue } from './queue/coordinator.js';
import type { Log } from '../support/log.js';
import type { Campaign } from '../commands/fuzz/loop.js';
import { hashOfFile } from '../commands/fuzz/environment.js';
import type { TargetState } from '../search/target-state.js';
import type { Performer, SliceTask } from '../search/search.js';
import type { Session } from '../executor/session.js';
import { parseResult } from './task-schema.js';
import { traitsOf } from './traits.js';

const POLL_MS = 100;

export interface RemoteExecutors {
  /** Ends when the search does, and the last slice is back. */
  work(): Promise<void>;
  close(): Promise<void>;
}

export async function openRemoteExecutors(
  url: string,
  session: Session,
  targetState: TargetState,
  campaign: Campaign,
  log: Log,
): Promise<RemoteExecutors> {
  const { surface, without } = session.options;
  const queue = await openQueue<SliceTask, ReturnType<typeof parseResult>>({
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

  const perform: Performer = (task, spec) =>
    queue.run(task).then(
      (result) => ({ ...result, isRemote: true }),
      (error: Error) => {
        if (closed) throw error;
        log.warn({ entry: task.slice.focus.entry.name, why: error.message }, 'a slice came back undone');
        return campaign.handBack(task, spec);
      },
    );

  async function work(): Promise<void> {
    const running = new Set<Promise<unknown>>();
    const errors: unknown[] = [];
    while (!closed && errors.length === 0 && (campaign.isSearching || running.size > 0)) {
      const jobs = await queue.workers();
      for (let free = jobs - running.size; free > 0 && campaign.isSearching; free--) {
        const job = (async () => {
          while (
            !closed &&
            campaign.isSearching &&
            running.size <= (await queue.workers()) &&
            (await campaign.search.slice(perform))
          )
            campaign.wake();
        })();
        const ended: Promise<unknown> = job
          .catch((error) => closed || errors.push(error))
          .finally(() => running.delete(ended));
        running.add(ended);
      }
      await setTimeout(POLL_MS);
    }
    for (const message of queue.refusals())
      campaign.findings.note({ type: 'note', kind: 'worker', entry: null, message });
    if (errors.length > 0) throw errors[0];
  }

  return { work, close: () => ((closed = true), queue.close()) };
}
