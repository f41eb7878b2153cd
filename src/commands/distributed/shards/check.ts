import { basename } from 'node:path';
import type { Group } from '../../../report/digest.js';
import type { Report } from '../../../report/report.js';
import { UsageError } from '../../../support/usage-error.js';

/** An output folder to merge. */
export interface Part {
  /** As the user named it. */
  dir: string;
  report: Report;
}

export function labelOf({ dir, report: { shard } }: Part): string {
  return shard ? `shard ${shard.index}/${shard.count} (${dir})` : dir;
}

/** A package may load a further binary in one shard only, so the lists need not be equal. */
function binaryDifference(one: Report, other: Report): string | undefined {
  const [ours, theirs] = [one.environment.binaries, other.environment.binaries];
  const strange = ours.filter(({ sha256 }) => !theirs.some((binary) => binary.sha256 === sha256));
  for (const { path, sha256 } of strange) {
    const namesake = theirs.find((binary) => basename(binary.path) === basename(path));
    const rival = namesake ?? (strange.length === ours.length ? theirs[0] : undefined);
    if (rival) {
      return `its binary ${basename(path)} has the hash ${sha256.slice(0, 12)}, not ${rival.sha256.slice(0, 12)}`;
    }
  }
  return undefined;
}

function difference(one: Report, other: Report): string | undefined {
  const facts: [string, (report: Report) => string][] = [
    ['it is', ({ shard }) => (shard ? `one of ${shard.count} shards` : 'a whole run')],
    ['it was made by binding-fuzz', ({ environment }) => environment.bindingFuzz],
    ['its target is', ({ target }) => `${target.name} ${target.version ?? ''}`.trim()],
  ];
  const [what, of] = facts.find(([, of]) => of(one) !== of(other)) ?? [];
  if (of) return `${what} ${of(one)}, not ${of(other)}`;
  const otherPlan =
    one.shard?.plan === other.shard?.plan
      ? undefined
      : 'it shared out other entries, as with another --only, --skip or --surface';
  return binaryDifference(one, other) ?? otherPlan;
}

/** Throws unless the parts belong together. Gives the indices of the shards that are not among them. */
export function checkParts(parts: Group<Part>): number[] {
  // The part that most agree with is taken as right, so that the odd one is named.
  const allies = (part: Part) => parts.filter(({ report }) => !difference(report, part.report)).length;
  const model = parts.reduce((best, part) => (allies(part) > allies(best) ? part : best));
  const problems = parts.flatMap((part) => {
    const how = difference(part.report, model.report);
    if (how) return [`${labelOf(part)} does not match ${labelOf(model)}: ${how}.`];
    const { shard } = part.report;
    const first = shard && parts.find(({ report }) => report.shard?.index === shard.index);
    if (!first || first === part || first.report.shard?.count !== shard.count) return [];
    return [`shard ${shard.index}/${shard.count} is given twice: ${first.dir} and ${part.dir}.`];
  });
  if (problems.length > 0)
    throw new UsageError(['These folders cannot be merged.', ...problems].join('\n  '));
  const indices = Array.from({ length: model.report.shard?.count ?? 0 }, (_, at) => at + 1);
  return indices.filter((index) => !parts.some(({ report }) => report.shard?.index === index));
}
