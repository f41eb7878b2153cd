import { readFileSync, readdirSync } from 'node:fs';

interface Process {
  pid: number;
  parent: number;
  /** In user mode, in hundredths of a second. */
  ticks: number;
  /** With the id, it tells a process from a later one that reuses the id. */
  startedAt: string;
}

function living(pid: number): Process | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return undefined;
    return { pid, parent: Number(fields[1]), ticks: Number(fields[11]), startedAt: fields[19] };
  } catch {
    return undefined;
  }
}

export function descendantsOf(ancestor: number): Process[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => living(Number(name)) ?? []);
  const below = (pid: number): Process[] =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(ancestor);
}

export const survivors = (processes: Process[]) =>
  processes.filter(({ pid, startedAt }) => living(pid)?.startedAt === startedAt);
