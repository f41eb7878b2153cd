// A Node that may start no more threads hangs or aborts, which would pass for the addon's doing.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { ProcessEnd } from '../protocol/outcome.js';
import { UsageError } from '../support/usage-error.js';

/** The threads of two fork servers with their children and pools, and of a fresh Node with a worker. */
const THREADS_PER_JOB = 32;

function read(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    // Not Linux, no such controller, or a process that has just ended.
    return '';
  }
}

function threadsOfUser(uid: number): number {
  const isOwn = (name: string) =>
    /^\d+$/.test(name) && statSync(`/proc/${name}`, { throwIfNoEntry: false })?.uid === uid;
  return readdirSync('/proc')
    .filter(isOwn)
    .reduce((sum, pid) => sum + Number(/^Threads:\s*(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1] ?? 0), 0);
}

/** The tightest limit on processes and threads, and how many more it allows. */
function tightestLimit(): { name: string; room: number } | undefined {
  const uid = process.getuid?.();
  const ofUser = Number(/^Max processes\s+(\d+)/m.exec(read('/proc/self/limits'))?.[1]);
  const ofGroup = parseInt(read('/sys/fs/cgroup/pids.max'));
  const limits = [
    // Root is exempt from it.
    ...(uid && ofUser ? [{ name: `ulimit -u is ${ofUser}`, room: ofUser - threadsOfUser(uid) }] : []),
    ...(ofGroup
      ? [
          {
            name: `the container's pids.max is ${ofGroup}`,
            room: ofGroup - parseInt(read('/sys/fs/cgroup/pids.current')),
          },
        ]
      : []),
  ];
  return limits.sort((one, other) => one.room - other.room)[0];
}

/** Undefined if there is room for so many jobs. */
export function lackOfRoom(jobs: number): string | undefined {
  const limit = tightestLimit();
  const needed = jobs * THREADS_PER_JOB;
  return limit && limit.room < needed
    ? `${limit.name}, which leaves room for ${Math.max(0, limit.room)} more processes and threads where ${needed} are needed`
    : undefined;
}

export function requireRoomForChildren(jobs: number): void {
  const lack = lackOfRoom(jobs);
  if (lack)
    throw new UsageError(
      `Cannot start the children: ${lack}. Raise that limit${jobs > 1 ? ', or lower --jobs' : ''}.`,
    );
}

export function failureToStart({ output, signal, status }: ProcessEnd): UsageError {
  const said = output.trim().slice(0, 300) || `it ended with ${signal ?? `status ${status}`}`;
  return new UsageError(`Node did not start in a child: ${lackOfRoom(1) ?? said}. See binding-fuzz doctor.`);
}
