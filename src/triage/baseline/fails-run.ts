import type { Finding, Report } from '../../report/report.js';

/** `failOn` holds `public`, `documented` and kinds, of which one must fit. When it is empty, any new finding fails. */
export function fails(
  { state, reach, use, kind }: Pick<Finding, 'state' | 'reach' | 'use' | 'kind'>,
  failOn: string[],
): boolean {
  // A report that does not say how ordinary a finding is must not pass for that.
  const isDocumented = use ? use === 'documented' : reach !== 'native-only';
  const fits = (word: string) =>
    word === 'public' ? reach === 'public' : word === 'documented' ? isDocumented : word === kind;
  return state === 'new' && (failOn.length === 0 || failOn.some(fits));
}

export function failsRun({ findings }: Pick<Report, 'findings'>, failOn: string[]): boolean {
  return findings.some((finding) => fails(finding, failOn));
}
