// The kinds of finding, for SARIF rules, the pages and docs/findings.md, which a test holds to this table.
import { CHECKS } from '../detect/checks/registry.js';
import { CRASH_KINDS, SEVERITIES, type Kind, type Severity } from '../detect/crash/kinds.js';

export const SEVERITY_NAMES: Record<Severity, string> = {
  write: 'memory write',
  read: 'read or disclosure',
  null: 'null dereference',
  abort: 'abort',
  hang: 'hang',
  leak: 'leak',
};

const rankOf = ([, { severity }]: [string, Kind]) => SEVERITIES.indexOf(severity);

/** The worst first. */
export const KINDS: Record<string, Kind> = Object.fromEntries(
  [CRASH_KINDS, ...CHECKS.map(({ kinds }) => kinds)]
    .flatMap((kinds) => Object.entries(kinds))
    .sort((one, other) => rankOf(one) - rankOf(other)),
);

const UNKNOWN: Kind = {
  title: 'Fault',
  severity: 'abort',
  byAccess: true,
  cause: 'This version of binding-fuzz has no description of this kind.',
  fix: 'Run the script under a debugger, and start from the innermost frame in the addon.',
};

export function kindOf(kind: string): Kind {
  return (Object.hasOwn(KINDS, kind) && KINDS[kind]) || UNKNOWN;
}
