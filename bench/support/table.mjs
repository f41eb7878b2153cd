/** A value that is missing, such as the time to a fault that was not found, sorts last. */
export function quantile(values, share) {
  const sorted = values.map((value) => value ?? Infinity).sort((left, right) => left - right || 0);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
}

export const median = (values) => quantile(values, 0.5);

export const figure = (value) =>
  Number.isFinite(value) ? value.toLocaleString('en', { maximumSignificantDigits: 3 }) : '–';

export const percent = (share) => `${figure(share * 100)}%`;

/** The median over the seeds, with the least and the greatest. */
export const spread = (values) =>
  figure(median(values)) +
  (values.length > 1 ? ` (${figure(quantile(values, 0))} to ${figure(quantile(values, 1))})` : '');

/** Takes each seed in turn through all the contenders, so that a busy moment does not fall on one alone. */
export async function overSeeds(seeds, contenders) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let seed = 1; seed <= seeds; seed++)
    for (const [name, measure] of Object.entries(contenders)) runs[name].push(await measure(seed));
  return runs;
}

export function markdown({ title, head, rows }) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [`### ${title}`, '', line(head), line(head.map(() => '---')), ...rows.map(line), ''].join('\n');
}
