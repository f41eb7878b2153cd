// The run's findings. One fault is one finding, whichever entries reach it.
import { faultId } from '../../detect/crash/fault-id.js';
import { sameFault } from '../../detect/crash/same-fault.js';
import type { ModuleSet, Surface } from '../../program/program.js';
import type { FailingProgram } from '../../protocol/crash.js';
import type { NoteDraft } from '../../protocol/note-draft.js';
import type { CrashOutcome } from '../../protocol/outcome.js';
import { regroup } from '../../report/causes.js';
import type { Clues, Finding } from '../../report/report.js';
import { shortHash } from '../../support/short-hash.js';
import { isPrivate } from '../../target/entry-names.js';
import type { Review } from '../review.js';
import { CHANCY_RUNS, draftNote, type Duplicate, type Fault } from '../verdict.js';
import { Describer, type DescribedTarget } from './describer.js';
import { hitOf, type Filed, type Hit } from './filed.js';
import { Notes } from './notes.js';

const entryKey = (surface: Surface, name: string) => `${surface} ${name}`;

export class Findings {
  readonly filed = new Map<string, Filed>();
  /** What a baseline's programs hit in entries that this run does not answer for. They count only in causes. */
  private readonly unreported = new Map<string, Filed>();
  private regrouped = -1;
  readonly notes = new Notes();
  /** Grows whenever a finding or a note is added or replaced. */
  changes = 0;
  private readonly idsByEntry = new Map<string, Set<string>>();
  private readonly describer: Describer;

  constructor(private readonly target: DescribedTarget) {
    this.describer = new Describer(target);
  }

  idsOf(surface: Surface, name: string): string[] {
    return [...(this.idsByEntry.get(entryKey(surface, name)) ?? [])].sort();
  }

  hasCause(cause: string): boolean {
    return [...this.filed.values()].some((filed) => filed.fault.outcome.diagnosis.cause === cause);
  }

  /** Whether an accepted finding has struck in this place. */
  hasAcceptedAt(outcome: CrashOutcome): boolean {
    return [...this.filed.values()].some(
      ({ finding, fault }) => finding.state === 'accepted' && sameFault('site', fault.outcome, outcome),
    );
  }

  /** A second fault at a site that is a whole function gets an id of its own. */
  private idOf(outcome: CrashOutcome, entry: string): string {
    const id = faultId(outcome, entry, this.target.context.isTarget);
    const first = this.withId(id)?.fault.outcome;
    return !first || sameFault('site', first, outcome) ? id : shortHash(id, outcome.diagnosis.touched);
  }

  private withId(id: string): Filed | undefined {
    return this.filed.get(id) ?? this.unreported.get(id);
  }

  /** Files nothing. */
  describe(fault: Fault, moduleSet: ModuleSet): Promise<Filed> {
    return this.describer.describe(this.idOf(fault.outcome, fault.entry), fault, moduleSet);
  }

  /** The id of the finding that already tells this crash of `entry` as well as a new one could. */
  findingOf(surface: Surface, outcome: CrashOutcome, entry: string): string | undefined {
    const known = this.filed.get(this.idOf(outcome, entry))?.finding;
    if (!known) return undefined;
    const mayReachFurther =
      surface === 'public' && known.reach !== 'public' && !(known.surface === 'public' && isPrivate(entry));
    const { phase, record } = outcome.exit;
    // Only Node-API's name for the function shows that two entries have run the same one.
    const isSure =
      phase !== 'call' || record?.facts?.native !== undefined || (known.metIn ?? known.function) === entry;
    const isMoreUsual = this.usualness(surface, entry) > this.usualness(known.surface, known.function);
    return isSure && !mayReachFurther && !isMoreUsual ? known.id : undefined;
  }

  /** `shown` is set when it is new, or better than what was filed. */
  async file(fault: Fault, moduleSet: ModuleSet): Promise<{ hit: Hit; shown?: Filed }> {
    const filed = await this.describe(fault, moduleSet);
    const { finding } = filed;
    const known = this.filed.get(finding.id);
    const isBetter = !known || this.rankOf(finding) > this.rankOf(known.finding);
    if (isBetter) this.filed.set(finding.id, filed);
    this.changes++;
    if (isBetter || !(['gc', 'exit'].includes(finding.phase) || finding.function === known.finding.metIn))
      this.link(finding.surface, finding.function, finding.id);
    return { hit: hitOf(filed), shown: isBetter ? filed : undefined };
  }

  /** Notes that one more entry reaches a finding. */
  fileDuplicate({ id, entry }: Duplicate, surface: Surface): void {
    if (entry !== undefined && entry !== this.filed.get(id)?.finding.metIn) this.link(surface, entry, id);
  }

  /** For a fault that this run does not answer for. */
  async hitOf(fault: Fault, moduleSet: ModuleSet): Promise<Hit> {
    const filed = await this.describe(fault, moduleSet);
    this.unreported.set(filed.finding.id, filed);
    this.changes++;
    return hitOf(filed);
  }

  get unreviewed(): Filed[] {
    return this.all.filter(({ isReviewed }) => !isReviewed);
  }

  /** Tells a finding anew, with what its trials have shown. Undefined if a better telling has come meanwhile. */
  async revise(old: Filed, review: Review | undefined, needsOverlap = false): Promise<Filed | undefined> {
    const filed = {
      ...(await this.describer.describe(old.finding.id, old.fault, old.moduleSet, review)),
      isReviewed: true,
    };
    const { record } = filed.evidence;
    // It is a race, however steadily it has recurred.
    if (needsOverlap && record)
      Object.assign(record, { needsOverlap, runs: Math.max(record.runs, CHANCY_RUNS.least) });
    const { id, surface, function: entry } = filed.finding;
    const holder = [this.filed, this.unreported].find((some) => some.get(id) === old);
    if (!holder) return undefined;
    holder.set(id, filed);
    this.changes++;
    if (holder === this.unreported) return undefined;
    if (entry !== old.finding.function) {
      this.idsByEntry.get(entryKey(surface, old.finding.function))?.delete(id);
      this.link(surface, entry, id);
    }
    return filed;
  }

  /** Brings each finding's `group` up to date, and gives that of the finding with this id. */
  groupOf(id: string): string | undefined {
    if (this.regrouped !== this.changes) regroup(this.all.map(({ finding }) => finding));
    this.regrouped = this.changes;
    return this.withId(id)?.finding.group;
  }

  cluesOf(id: string): Clues | undefined {
    return this.withId(id)?.finding.clues;
  }

  private get all(): Filed[] {
    return [...this.filed.values(), ...this.unreported.values()];
  }

  note(draft: NoteDraft, moduleSet?: ModuleSet): void {
    const reached = moduleSet && draft.entry !== null ? this.idsOf(moduleSet.surface, draft.entry) : [];
    const isTold =
      draft.kind === 'unconfirmed' &&
      reached.some((id) => this.filed.get(id)?.evidence.record?.site === draft.site);
    if (!isTold && this.notes.add(draft, moduleSet)) this.changes++;
  }

  /** For a crash that there was no time to examine. Its script is not shrunk, and may need what ran before it. */
  async noteUnexamined(
    { program, outcome }: FailingProgram,
    moduleSet: ModuleSet | undefined,
  ): Promise<void> {
    const { kind, message } = outcome.diagnosis;
    const draft = draftNote(
      'budget',
      `${kind}: ${message}. There was no time left to confirm it.`,
      program,
      outcome,
    );
    this.note({ ...draft, output: await this.describer.outputWithStack(outcome) }, moduleSet);
  }

  close(): void {
    this.describer.close();
  }

  /** Of two tellings of one fault, the one that a user of the package would sooner meet is kept. */
  private rankOf({ reach, surface, confirmed, use, function: entry }: Finding): number {
    const merits = [
      reach === 'public',
      surface === 'public',
      use !== 'internal',
      use === 'documented',
      confirmed.plainNode,
      this.isWrapper(surface, entry),
    ];
    return merits.reduce((rank, has) => 2 * rank + Number(has), 0);
  }

  private usualness(surface: Surface, entry: string): number {
    const isOffered = this.target.knowledgeOf(surface).entry(entry)?.isOffered;
    return (isOffered ? 2 : 0) + Number(this.isWrapper(surface, entry));
  }

  /** A package may export its raw bindings too, but its users call the JavaScript around them. */
  private isWrapper(surface: Surface, entry: string): boolean {
    return (
      surface === 'public' && !isPrivate(entry) && this.target.entryOf(surface, entry)?.entry.native === false
    );
  }

  /** A site alone does not tell: many have no offset, as `heap-corruption`, or lie in code that entries share. */
  private removeUnconfirmed(entry: string, site: string | undefined): void {
    this.notes.remove(
      (filed) => filed.note.kind === 'unconfirmed' && filed.note.function === entry && filed.site === site,
    );
  }

  private link(surface: Surface, name: string, id: string): void {
    this.removeUnconfirmed(name, this.filed.get(id)?.evidence.record?.site);
    const key = entryKey(surface, name);
    this.idsByEntry.set(key, (this.idsByEntry.get(key) ?? new Set<string>()).add(id));
  }
}
