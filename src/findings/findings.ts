// The run's findings and notes. One fault is one finding, whichever entries reach it.
import type { Hit } from '../baseline/baseline.js';
import type { ModuleSet } from '../program/program.js';
import { printExcerpt, printScript } from '../program/script.js';
import type { Evidence, Finding, Note } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { isPrivate } from '../target/entry-names.js';
import type { CrashOutcome, CrashContext } from '../crash/outcome-of.js';
import type { Fault, NoteDraft } from '../triage/verdict.js';
import { Describer, type Filed } from './describer.js';
import type { TargetState } from '../search/target-state.js';
import { faultId } from '../crash/fault-id.js';
import type { Session } from '../executor/session.js';

export const hitOf = ({ finding, site, cause }: Filed): Hit => ({ ...finding, site, cause });

const MOST_NOTES = 500;

const entryKey = (surface: string, name: string) => `${surface} ${name}`;

export class Findings {
  readonly filed = new Map<string, Filed>();
  readonly notes = new Map<string, { note: Note; evidence?: Evidence; site?: string }>();
  /** Grows whenever a finding or a note is added or replaced. */
  changes = 0;
  private readonly idsByEntry = new Map<string, Set<string>>();
  private readonly describer: Describer;

  constructor(session: Session, targetState: TargetState) {
    this.describer = new Describer(session, targetState);
  }

  idsOf(surface: string, name: string): string[] {
    return [...(this.idsByEntry.get(entryKey(surface, name)) ?? [])].sort();
  }

  /** If the crash is of a fault that is already filed as well as this one could be, notes that `entry` reaches it too. */
  isDuplicate(outcome: CrashOutcome, entry: string, { spec, isTarget }: CrashContext): boolean {
    const known = this.filed.get(faultId(outcome, entry, isTarget))?.finding;
    const { surface } = spec.moduleSet;
    if (
      !known ||
      (surface === 'public' && known.reach !== 'public' && !(known.surface === 'public' && isPrivate(entry)))
    )
      return false;
    const { phase, record } = outcome.exit;
    // Only Node-API's name for the function shows that two entries have run the same one.
    const isSure = phase !== 'call' || record?.facts?.native !== undefined || known.function === entry;
    if (isSure && phase === 'call') this.link(surface, entry, known.id);
    return isSure;
  }

  /** `shown` is set when it is new, or better than what was filed. */
  async file(fault: Fault, context: CrashContext): Promise<{ hit: Hit; shown?: Filed }> {
    const filed = await this.describer.describe(fault, context);
    const { finding, site } = filed;
    const known = this.filed.get(finding.id);
    const rank = ({ reach, surface, confirmed }: Finding) =>
      4 * Number(reach === 'public') + 2 * Number(surface === 'public') + Number(confirmed.plainNode);
    const isBetter = !known || rank(finding) > rank(known.finding);
    for (const [id, { note, site: other }] of this.notes)
      if (note.kind === 'unconfirmed' && other === site) this.notes.delete(id);
    if (isBetter) this.filed.set(finding.id, filed);
    this.changes++;
    if (isBetter || !['gc', 'exit'].includes(finding.phase))
      this.link(finding.surface, finding.function, finding.id);
    return { hit: hitOf(filed), shown: isBetter ? filed : undefined };
  }

  /** For a fault that this run does not answer for. */
  async hitOf(fault: Fault, context: CrashContext): Promise<Hit> {
    return hitOf(await this.describer.describe(fault, context));
  }

  note({ kind, entry, message, program, output, site }: NoteDraft, moduleSet?: ModuleSet): void {
    const id = shortHash(kind, entry, program ? message.replace(/0x\w+|\d+/g, '') : message);
    if (kind === 'unconfirmed' && [...this.filed.values()].some((filed) => filed.site === site)) return;
    if (this.notes.has(id) || this.notes.size >= MOST_NOTES) return;
    this.changes++;
    const evidence = program &&
      moduleSet && {
        script: printScript(program, moduleSet),
        excerpt: printExcerpt(program),
        output: output ?? '',
      };
    this.notes.set(id, {
      note: { id, kind, function: entry, message, ...(evidence && { repro: `notes/${id}/repro.cjs` }) },
      evidence,
      site,
    });
  }

  close(): void {
    this.describer.close();
  }

  private link(surface: string, name: string, id: string): void {
    const key = entryKey(surface, name);
    this.idsByEntry.set(key, (this.idsByEntry.get(key) ?? new Set<string>()).add(id));
  }
}
