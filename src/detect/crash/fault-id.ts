import { MISUSES } from '../../program/program.js';
import type { CrashOutcome } from '../../protocol/outcome.js';
import { shortHash } from '../../support/short-hash.js';
import { frameName } from './crash-log.js';

const isMisuse = (site: string) => MISUSES.some((misuse) => misuse === site);

/** The binary's export that was running, or that started the work. */
export function nativeOf({ exit: { record, phase } }: CrashOutcome): string | undefined {
  const facts = record?.facts;
  return (
    facts?.cudaEntry ??
    facts?.native ??
    (phase === 'async' || facts?.detector ? facts?.lastNative : undefined)
  );
}

/** The same for one fault through whichever wrapper, seed and machine. */
export function faultId(outcome: CrashOutcome, entry: string, isTarget: (module: string) => boolean): string {
  const { diagnosis, exit } = outcome;
  const frames = exit.record?.frames.filter(({ module }) => isTarget(module)) ?? [];
  // A finalizer's fault is one, whichever calls made the object.
  const isLate = (exit.phase === 'gc' || exit.phase === 'exit') && !isMisuse(diagnosis.site);
  if (isLate && frames.length > 0 && !exit.record?.facts?.detector) return shortHash(diagnosis.site);
  // Without Node-API's names, the outermost functions on the stack tell one export from another.
  const outermost =
    diagnosis.kind === 'stack-overflow'
      ? []
      : frames.slice(-2).map((frame) => frameName({ ...frame, offset: frame.start ?? 0 }));
  return shortHash(
    nativeOf(outcome) ?? (outermost.length > 0 && exit.phase === 'call' ? outermost : entry),
    diagnosis.site,
  );
}
