import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { usableCores } from '../../src/config/cores.js';
import { tempTree } from '../support/temp-tree.js';

test.each([
  [{}, availableParallelism()],
  [{ 'proc/self/cgroup': '0::/\n', 'sys/fs/cgroup/cpu.max': 'max 100000\n' }, availableParallelism()],
  [{ 'proc/self/cgroup': '0::/a/b\n', 'sys/fs/cgroup/a/cpu.max': '50000 100000\n' }, 1],
  [
    {
      'proc/self/cgroup': '3:memory:/a\n2:cpu,cpuacct:/docker/a\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '100000\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
    },
    1,
  ],
])('%j allows %i cores', (files, cores) => {
  expect(usableCores(tempTree(files))).toBe(cores);
});
