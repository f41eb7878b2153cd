// Turns verdicts into the report's findings and notes. One fault is one finding, whichever entries reach it.
import { basename } from 'node:path';
import type { Hit } from '../baseline/baseline.js';
import { RECORD_VERSION } from '../program/finding-record.js';
import { callsOf, type Realm } from '../program/program.js';
import { printExcerpt, printScript } from '../program/script.js';
import type { Evidence, Finding, Frame, Note } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { bindingStyleOf } from '../target/binding-style.js';
import { isPrivate } from '../target/entry-names.js';
import type { Failure, Grounds } from '../triage/bench.js';
import { explain } from '../triage/explain.js';
import { createSymbolizer } from '../triage/symbolize.js';
import type { Fault, Remark } from '../triage/verdict.js';
import type { Field } from './field.js';
import { faultId, nativeOf } from './identity.js';
import type { Session } from './session.js';

export interface Filed {
  finding: Finding;
  evidence: Evidence;
  site: string;
  /** The fault's own, where its group may be that of a habit. */
  cause: string;
}

export const hitOf = ({ finding, site, cause }: Filed): Hit => ({ ...finding, site, cause });

const MOST_NOTES = 500;
const DETECTORS: Record<string, string> = {
  arguments: 'guarded-arguments',
  heap: 'guarded-heap',
  leak: 'leaks',
};

const entryKey = (surface: string, name: string) => `${surface} ${name}`;

export class Findings {
  readonly filed = new Map<string, Filed>();
  readonly notes = new Map<string, { note: Note; evidence?: Evidence; site?: string }>();
  /** Grows whenever a finding or a note is added or replaced. */
  changes = 0;
  private readonly idsByEntry = new Map<string, Set<string>>();
  private readonly symbolizer = createSymbolizer();

  constructor(
    private readonly session: Session,
    private readonly field: Field,
  ) {}

  idsOf(surface: string, name: string): string[] {
    return [...(this.idsByEntry.get(entryKey(surface, name)) ?? [])].sort();
  }

  /** If the death is of a fault that is already filed as well as this one could be, notes that `entry` reaches it too. */
  absorbs(failure: Failure, entry: string, { venue, isTarget }: Grounds): boolean {
    const known = this.filed.get(faultId(failure, entry, isTarget))?.finding;
    const { surface } = venue.realm;
    if (
      !known ||
      (surface === 'public' && known.reach !== 'public' && !(known.surface === 'public' && isPrivate(entry)))
    )
      return false;
    const { phase, record } = failure.death;
    // Only Node-API's name for the function shows that two entries have run the same one.
    const isSure = phase !== 'call' || record?.facts?.native !== undefined || known.function === entry;
    if (isSure && phase === 'call') this.link(surface, entry, known.id);
    return isSure;
  }

  /** `shown` is set when it is new, or better than what was filed. */
  async file(fault: Fault, grounds: Grounds): Promise<{ hit: Hit; shown?: Filed }> {
    const filed = await this.describe(fault, grounds);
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
  async hitOf(fault: Fault, grounds: Grounds): Promise<Hit> {
    return hitOf(await this.describe(fault, grounds));
  }

  note({ kind, entry, message, program, output, site }: Remark, realm?: Realm): void {
    const id = shortHash(kind, entry, program ? message.replace(/\d+|0x\w+/g, '') : message);
    if (kind === 'unconfirmed' && [...this.filed.values()].some((filed) => filed.site === site)) return;
    if (this.notes.has(id) || this.notes.size >= MOST_NOTES) return;
    this.changes++;
    const evidence = program &&
      realm && { script: printScript(program, realm), excerpt: printExcerpt(program), output: output ?? '' };
    this.notes.set(id, {
      note: { id, kind, function: entry, message, ...(evidence && { repro: `notes/${id}/repro.cjs` }) },
      evidence,
      site,
    });
  }

  close(): void {
    this.symbolizer.close();
  }

  private link(surface: string, name: string, id: string): void {
    const key = entryKey(surface, name);
    this.idsByEntry.set(key, (this.idsByEntry.get(key) ?? new Set<string>()).add(id));
  }

  private reachOf({ program }: Fault, { surface }: Realm): Finding['reach'] {
    if (surface === 'public')
      return callsOf(program).some(({ entry }) => isPrivate(entry)) ? 'unknown' : 'public';
    return this.field.arenas.some((arena) => arena.surface === 'public') ? 'native-only' : 'unknown';
  }

  /** Node-API gives a function's own name, without its namespace. */
  private nativeFunctionOf({ failure, entry }: Fault, { surface }: Realm): string | null {
    const subject = this.field.arenas.find((arena) => arena.surface === surface)?.subjects.get(entry);
    // A smashed stack may leave no record.
    const [only, other] = failure.death.record ? [] : (subject?.natives ?? []);
    const name = nativeOf(failure) ?? (other === undefined ? only : undefined);
    if (subject?.entry.native && (surface === 'native' || name === undefined)) return entry;
    const natives =
      this.field.realms.find(({ venue }) => venue.realm.surface === 'native')?.inspection.entries ?? [];
    return (
      natives.find((other) => other.name === name)?.name ??
      natives.find((other) => other.name.endsWith(`.${name}`))?.name ??
      name ??
      null
    );
  }

  private explanationOf(fault: Fault, { isTarget }: Grounds) {
    const binary =
      fault.failure.death.record?.frames.find(({ module }) => isTarget(module))?.module ??
      this.field.binaries[0];
    return explain(fault, binary === undefined ? 'c' : bindingStyleOf(binary));
  }

  private async framesOf(
    { death: { record }, devicePlace, diagnosis }: Failure,
    { isTarget }: Grounds,
  ): Promise<Frame[]> {
    const stacks = [record?.frames ?? [], ...Object.values(record?.stacks ?? {})];
    // A verdict's own stack is only the probe's.
    const isVerdict =
      record?.facts?.detector !== undefined && record.signal === 'SIGABRT' && diagnosis.kind !== 'hang';
    const raw = isVerdict
      ? (stacks.find((frames) => frames.some(({ module }) => isTarget(module))) ?? [])
      : stacks[0]!;
    const frames = await this.symbolizer.frames(raw);
    if (!devicePlace) return frames;
    const { kernel, file = null, line = null } = devicePlace;
    return [
      { module: basename(this.field.binaries[0] ?? ''), offset: 0, function: kernel, file, line },
      ...frames,
    ];
  }

  private async describe(fault: Fault, grounds: Grounds): Promise<Filed> {
    const { program, failure, entry, confirmed } = fault;
    const { diagnosis, death } = failure;
    const { realm } = grounds.venue;
    const id = faultId(failure, entry, grounds.isTarget);
    const explanation = this.explanationOf(fault, grounds);
    // A fault's own cause may be no more than its place. A habit that is behind it says more.
    const cause = explanation?.habit ?? diagnosis.cause;
    const guard = program.watch?.heap ? 'heap' : program.watch?.bytes && 'arguments';
    const detector =
      program.watch?.device ?? death.record?.facts?.detector ?? grounds.standing ?? guard ?? 'probe';
    const stacks = await Promise.all(
      Object.entries(death.record?.stacks ?? {}).map(async ([title, frames]) => ({
        title,
        frames: await this.symbolizer.frames(frames),
      })),
    );
    const finding: Finding = {
      id,
      function: entry,
      surface: realm.surface,
      nativeFunction: this.nativeFunctionOf(fault, realm),
      kind: diagnosis.kind,
      phase: death.phase,
      group: shortHash(diagnosis.kind === 'hang' ? id : cause),
      reach: this.reachOf(fault, realm),
      state: 'new',
      message: diagnosis.message,
      explanation: explanation ? { cause: explanation.cause, mend: explanation.mend } : null,
      ...(death.record?.access && { access: death.record.access }),
      ...(program.watch && !confirmed.plainNode && { detector: DETECTORS[detector] ?? detector }),
      frames: await this.framesOf(failure, grounds),
      ...(stacks.length > 0 && { stacks }),
      repro: `findings/${id}/repro.cjs`,
      confirmed,
    };
    const { surface, modules, root, config } = realm;
    const runs = confirmed.hits < confirmed.runs || death.phase === 'async' ? 10 : 2;
    const record = {
      formatVersion: RECORD_VERSION,
      id,
      function: entry,
      kind: finding.kind,
      site: diagnosis.site,
      target: this.session.target.path,
      root,
      surface,
      modules,
      config,
      program,
      timeoutMs: fault.callMs,
      runs,
    } as const;
    return {
      finding,
      site: diagnosis.site,
      cause: diagnosis.cause,
      evidence: {
        script: printScript(program, realm),
        excerpt: printExcerpt(program),
        output: death.output,
        record,
      },
    };
  }
}
