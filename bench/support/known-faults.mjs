// Tells when a run's report first holds each of a target's known faults.
import { dirname, join } from 'node:path';

function shows(fault, finding, run) {
  const names = [finding.function, finding.nativeFunction ?? ''];
  if (!(fault.blames ? names.some((name) => fault.blames.test(name)) : finding.function === fault.entry))
    return false;
  if (finding.confirmed.hits === 0 || fault.phase?.test(finding.phase) === false) return false;
  const files = [finding.repro, join(dirname(finding.repro), 'output.txt')].map(run.read);
  return fault.mentions?.test([finding.kind, finding.message, ...files].join('\n')) ?? true;
}

/** `look` is for `fuzz` to call as it runs. A fault counts from when it stands, confirmed, in the report. */
export function faultClock(faults) {
  const seconds = faults.map(() => undefined);
  let seen;
  function look(run) {
    const version = run.reportVersion();
    if (version === seen || !seconds.includes(undefined)) return;
    seen = version;
    const findings = run.report()?.findings ?? [];
    faults.forEach((fault, index) => {
      if (findings.some((finding) => shows(fault, finding, run))) seconds[index] ??= run.seconds();
    });
  }
  return { seconds, look };
}
