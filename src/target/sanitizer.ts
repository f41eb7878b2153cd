import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { UsageError } from '../support/usage-error.js';
import { withElfFile } from './elf-file.js';
import { type Elf, readElf } from './elf.js';

export type SanitizerName = 'asan' | 'tsan' | 'ubsan';

/** What a child needs in order to load a sanitizer build. */
export interface Sanitizer {
  /** `ubsan` only for a build that has no other. */
  name: SanitizerName;
  /** For `LD_PRELOAD`, in this order. */
  preload: string[];
  env: Record<string, string>;
  /** Files that the sandbox must open for reading. */
  read: string[];
}

/** A confined child cannot start a symbolizer. Aborting lets the probe record the stack. */
const COMMON =
  'abort_on_error=1:halt_on_error=1:symbolize=0:color=never:handle_segv=0:handle_sigbus=0:handle_sigfpe=0';
const ENV = {
  // LeakSanitizer needs ptrace. A short report fits the part of a child's output that is kept.
  ASAN_OPTIONS: `${COMMON}:detect_leaks=0:allocator_may_return_null=1:detect_odr_violation=0:malloc_context_size=16:print_legend=0:quarantine_size_mb=64`,
  // Node is not instrumented, so only its locks are to count. Frames are printed as the other sanitizers print them.
  TSAN_OPTIONS: `${COMMON}:ignore_noninstrumented_modules=1:allocator_may_return_null=1:report_thread_leaks=0:report_signal_unsafe=0:report_mutex_bugs=0:report_destroy_locked=0:detect_deadlocks=0:atexit_sleep_ms=0:stack_trace_format="    #%n %p (%m+%o)"`,
  UBSAN_OPTIONS: `${COMMON}:print_stacktrace=1`,
};

const RUNTIMES = {
  asan: { symbol: /^__asan_init/, needed: /^lib(clang_rt\.)?asan[.-]/, clang: 'asan', flag: 'address' },
  tsan: { symbol: /^__tsan_init/, needed: /^lib(clang_rt\.)?tsan[.-]/, clang: 'tsan', flag: 'thread' },
  ubsan: {
    symbol: /^__ubsan_handle_/,
    needed: /^lib(clang_rt\.)?ubsan[._]/,
    clang: 'ubsan_standalone',
    flag: 'undefined',
  },
};

/** The major version of the clang that compiled some of the binary. */
function clangVersion(path: string, elf: Elf): string | undefined {
  const section = elf.sections.find(({ name }) => name === '.comment');
  const text =
    section && withElfFile(path, (file) => file.read(section.offset, section.size).bytes.toString());
  return /clang version (\d+)/.exec(text ?? '')?.[1];
}

function askCompiler(compiler: string, file: string, env: NodeJS.ProcessEnv): string {
  return spawnSync(compiler, [`-print-file-name=${file}`], { encoding: 'utf8', env }).stdout?.trim() ?? '';
}

function findRuntime(name: SanitizerName, path: string, elf: Elf, env: NodeJS.ProcessEnv): string {
  const { needed, clang, flag } = RUNTIMES[name];
  const linked = elf.needed.find((library) => needed.test(library));
  const version = clangVersion(path, elf);
  const isClang = linked ? linked.includes('clang_rt') : version !== undefined;
  const arch = elf.machine === 'arm64' ? 'aarch64' : 'x86_64';
  // clang leaves its runtime out of a shared library, and has two ways to name it.
  const unlinked = isClang
    ? [`libclang_rt.${clang}-${arch}.so`, `libclang_rt.${clang}.so`]
    : [`lib${name}.so`];
  const files = linked ? [linked] : unlinked;
  const compilers = isClang ? [...(version ? [`clang-${version}`] : []), 'clang'] : ['gcc', 'cc'];
  const folders = [
    ...elf.runpath,
    ...(env['LD_LIBRARY_PATH']?.split(delimiter) ?? []),
    ...[`/usr/lib/${arch}-linux-gnu`, '/usr/lib64', '/usr/lib'],
  ];
  const exists = (candidate: string) => isAbsolute(candidate) && existsSync(candidate);
  const found = folders.flatMap((folder) => files.map((file) => join(folder, file))).find(exists);
  if (found) return realpathSync(found);
  for (const compiler of compilers) {
    const answer = files.map((file) => askCompiler(compiler, file, env)).find(exists);
    if (answer) return realpathSync(answer);
  }
  throw new UsageError(
    `${basename(path)} is built with -fsanitize=${flag}, but its runtime ` +
      `${files[0]} was not found. Install the sanitizer libraries of ${compilers[0]}, or add their folder to ` +
      'LD_LIBRARY_PATH.',
  );
}

/** Such a build has none of the sanitizer's checks, and its allocator would keep ours off. */
const onlyLinked = (name: SanitizerName, path: string) =>
  new UsageError(
    `${basename(path)} is linked with -fsanitize=${RUNTIMES[name].flag} but was not compiled with it, so most memory ` +
      'faults would go unseen. Give the compiler that flag too, or the linker none. cmake-js drops CXXFLAGS, so for ' +
      `it set CXX="c++ -fsanitize=${RUNTIMES[name].flag}".`,
  );

/** `binaries` are the addons and their own libraries. Undefined when none of them is a sanitizer build. */
export function sanitizerOf(binaries: string[], env: NodeJS.ProcessEnv = process.env): Sanitizer | undefined {
  const elves = binaries.flatMap((path) => {
    const elf = readElf(path);
    return elf ? { path, elf } : [];
  });
  for (const name of ['asan', 'tsan', 'ubsan'] as const) {
    const { symbol, needed } = RUNTIMES[name];
    const linked = elves.find(({ elf }) => elf.needed.some((library) => needed.test(library)));
    const compiled = elves.find(({ elf }) => elf.symbols().imports.some((imported) => symbol.test(imported)));
    const build = linked ?? compiled;
    if (!build) continue;
    // UndefinedBehaviorSanitizer may have found nothing to check, and it replaces no allocator.
    if (!compiled && name !== 'ubsan') throw onlyLinked(name, build.path);
    const runtime = findRuntime(name, build.path, build.elf, env);
    return { name, preload: [runtime], env: { ...ENV }, read: [runtime] };
  }
  return undefined;
}
