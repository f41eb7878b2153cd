import { faultAt, PAST_HELPERS, siteOf, type LineRecogniser, type CrashLog } from '../crash-log.js';

/** The frames from `__cxa_throw` to `abort`, which are the target's own when it links its C++ runtime statically. */
const RUNTIME_FRAMES = 5;

function depthOfThrower({ record }: CrashLog): number {
  const shared = record?.frames.some((frame) => /lib(std)?c\+\+[^/]*$/.test(frame.module));
  return shared ? PAST_HELPERS : PAST_HELPERS + RUNTIME_FRAMES;
}

/** What `std::terminate` prints for an exception, in libstdc++ and in libc++. */
export const uncaughtException: LineRecogniser = (line, index, log) => {
  const match =
    /terminate called after throwing an instance of '(.*)'/.exec(line) ??
    /terminating (?:due to|with) uncaught exception of type (.*?)(?:: (.*))?$/.exec(line);
  if (!match) return undefined;
  const what = match[2] ?? /^ {2}what\(\): +(.*)/.exec(log.lines[index + 1] ?? '')?.[1];
  const cause = `uncaught-exception ${match[1] ?? ''}`;
  return {
    kind: 'uncaught-exception',
    message: `uncaught ${match[1] ?? ''}${what ? `: ${what}` : ''}`,
    site: siteOf(cause, log, depthOfThrower(log)),
    cause,
  };
};

export const terminate: LineRecogniser = (line, index, log) => {
  const text = /terminate called without an active exception/.exec(line)?.[0];
  if (!text) return undefined;
  const reason = /(pure|deleted) virtual method called/.exec(log.lines[index - 1] ?? '')?.[0];
  return faultAt('abort', reason ?? text, log, depthOfThrower(log));
};
