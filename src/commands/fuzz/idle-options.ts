// The options that a run was given and cannot use.
import { CHECKS } from '../../detect/checks/registry.js';
import type { UserOptions } from '../../config/user-options.js';
import type { Session } from '../../executor/session.js';

/** A sentence for each. Only `flags` count, since one config file serves runs of every sort. */
export function idleOptions(flags: UserOptions, { options, target, executorConfig }: Session): string[] {
  const noSearch = options.corpusOnly && '--corpus-only makes no search';
  const noCuda = !executorConfig.cuda && 'the target does not use CUDA';
  const isSought = (kind: string) => {
    const finders = CHECKS.filter(({ kinds }) => Object.hasOwn(kinds, kind));
    return finders.length === 0 || finders.some((check) => executorConfig.checks.includes(check));
  };
  const rows: [flag: string, given: unknown, whyIdle: string | false | undefined][] = [
    ['--calls', flags.calls, noSearch],
    ['--samples', flags.samples && options.samples[0], noSearch],
    ['--gpu', flags.gpu, noCuda],
    ['--gpu-memory', flags.gpuMemory, noCuda],
    [
      '--surface public',
      flags.surface,
      options.surface === 'public' && target.entryPoints.length === 0 && 'the target has no JavaScript API',
    ],
    ...options.failOn.map((kind): (typeof rows)[number] => [
      `--fail-on ${kind}`,
      flags.failOn,
      !isSought(kind) && 'no check that finds that kind is on',
    ]),
  ];
  return rows.flatMap(([flag, given, why]) =>
    given !== undefined && why ? `${flag} had no effect, since ${why}.` : [],
  );
}
