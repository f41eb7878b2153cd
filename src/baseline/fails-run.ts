import type { Finding, Report } from '../report/report.js';

/** `failOn` holds `public` and kinds, of which one must fit. When it is empty, any new finding fails. */
export function fails({ state, reach, kind }: Finding, failOn: string[]): boolean {
  const fits = (word: string) => (word === 'public' ? reach === 'public' : word === kind);
  return state === 'new' && (failOn.length === 0 || failOn.some(fits));
}

export function failsRun({ findings }: Pick<Report, 'findings'>, failOn: string[]): boolean {
  return findings.some((finding) => fails(finding, failOn));
}
