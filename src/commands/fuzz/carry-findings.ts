// Carries the findings that are still open from one run with a corpus to the next.
import type { Replay } from '../../triage/baseline/items.js';
import type { OpenFinding, OpenFindings } from '../../search/corpus/open-findings.js';
import type { Filed } from '../../triage/findings/filed.js';
import { portable } from '../../program/finding-record.js';
import { inParallel } from '../../support/in-parallel.js';

function openFindingOf({ finding, evidence: { record } }: Filed): OpenFinding[] {
  if (finding.state !== 'new' || !record) return [];
  return [
    {
      function: finding.metIn ?? finding.function,
      kind: finding.kind,
      runs: record.runs,
      replay: portable(record),
    },
  ];
}

export class CarriedFindings {
  /** For each file that was replayed, the id of the fault that it hit, if any. */
  private readonly replayed = new Map<string, string | undefined>();

  constructor(private readonly store: OpenFindings) {}

  get count(): number {
    return this.replayed.size;
  }

  async replay(run: Replay, jobs: number): Promise<void> {
    await inParallel(this.store.load(), jobs, async ([file, { replay, ...facts }]) => {
      const hit = await run({ ...replay, ...facts });
      if (hit !== 'not-run' && ('id' in hit || !hit.doubt))
        this.replayed.set(file, 'id' in hit ? hit.id : undefined);
    });
  }

  /** A program goes only once it has run clean, or this run has told its fault anew. */
  save(filed: ReadonlyMap<string, Filed>): void {
    const settled = [...this.replayed].filter(([, id]) => id === undefined || filed.has(id));
    this.store.update(
      [...filed.values()].flatMap(openFindingOf),
      settled.map(([file]) => file),
    );
  }
}
