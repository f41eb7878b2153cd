import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { textOrNothing } from '../support/files.js';

/** The cores that this process may use: Node 20 counts its affinity, but not a container's CPU quota. */
export function usableCores(root = '/'): number {
  const quotas = cgroupFolders(root).map(quotaOf);
  return Math.min(availableParallelism(), ...quotas.filter((quota) => quota > 0).map(Math.ceil));
}

/** This process's CPU groups and their ancestors, each of which may set a quota. */
function cgroupFolders(root: string): string[] {
  const lines = textOrNothing(join(root, 'proc/self/cgroup')).matchAll(/^\d+:([^:]*):(.*)$/gm);
  return [...lines].flatMap(([, controllers = '', group = '']) => {
    if (controllers !== '' && !controllers.split(',').includes('cpu')) return [];
    const parts = group.split('/');
    return parts.map((_, depth) => join(root, 'sys/fs/cgroup', controllers, ...parts.slice(0, depth + 1)));
  });
}

/** In cores; not a positive number where there is none. */
function quotaOf(folder: string): number {
  const version2 = textOrNothing(join(folder, 'cpu.max'));
  const [quota, period] = version2
    ? version2.split(' ')
    : ['cpu.cfs_quota_us', 'cpu.cfs_period_us'].map((name) => textOrNothing(join(folder, name)));
  return Number(quota) / Number(period);
}
