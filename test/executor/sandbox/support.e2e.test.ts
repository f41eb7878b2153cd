import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { locateProbe, type ProbeFiles } from '../../../src/executor/probe/locate.js';
import { requireConfinedAccess } from '../../../src/executor/sandbox/file-systems.js';
import { requireSandbox, sandboxSupport } from '../../../src/executor/sandbox/support.js';
import { UsageError } from '../../../src/support/usage-error.js';

const probe = locateProbe() as ProbeFiles;
const folder = mkdtempSync(join(tmpdir(), 'sandbox-support-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The real launcher on a kernel that answers one system call with `error`. */
function launcherWithout(syscall: string, error: string): ProbeFiles {
  const source = `
    #include <errno.h>
    #include <linux/filter.h>
    #include <linux/seccomp.h>
    #include <sys/prctl.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int main(int count, char** arguments) {
      struct sock_filter code[] = {
          BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, ${syscall}, 0, 1),
          BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ${error}), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code});
      return execv(${JSON.stringify(probe.launcher)}, arguments);
    }`;
  const launcher = join(folder, `${syscall}-${error}`);
  execFileSync('cc', ['-o', launcher, '-xc', '-'], { input: source });
  return { ...probe, launcher };
}

test('the launcher and the probe agree on what the kernel has', () => {
  const { landlockAbi, scopesSignals } = requireSandbox(probe);
  expect(landlockAbi).toBeGreaterThan(0);
  expect(scopesSignals).toBe(landlockAbi >= 6);
  expect(createRequire(import.meta.url)(probe.addon).sandboxFeatures()).toEqual({
    landlockAbi,
    seccomp: true,
  });
});

test('a file system on which a rule has no effect is named, with what to do', () => {
  expect(() => requireConfinedAccess(probe, folder)).not.toThrow();
  // With no error, landlock_add_rule seems to succeed and adds nothing.
  expect(() => requireConfinedAccess(launcherWithout('445', '0'), folder)).toThrow(
    /do not hold on its file system \(\w+\).*Copy the project/,
  );
});

test.each([
  ['444', 'ENOSYS', 'the kernel has no Landlock'],
  ['444', 'EOPNOTSUPP', 'lsm= parameter'],
  ['444', 'EPERM', "the container's seccomp profile"],
  ['SYS_seccomp', 'EINVAL', 'installing the seccomp filter'],
])('system call %s failing with %s stops the run and names --no-sandbox', (syscall, error, reason) => {
  const crippled = launcherWithout(syscall, error);
  expect(sandboxSupport(crippled)).toEqual({ available: false, reason: expect.stringContaining(reason) });
  expect(() => requireSandbox(crippled)).toThrow(UsageError);
  expect(() => requireSandbox(crippled)).toThrow(/--no-sandbox/);
});

test('a missing launcher is a reason too', () => {
  const support = sandboxSupport({ ...probe, launcher: join(folder, 'missing') });
  expect(support).toEqual({ available: false, reason: expect.stringContaining('ENOENT') });
});
