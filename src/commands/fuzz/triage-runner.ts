// Takes suspects to verdicts, and files them.
import type { Hit, Replay } from '../../baseline/baseline.js';
import { holderOf, makeCall } from '../../generate/calls.js';
import { onModules } from '../../program/finding-record.js';
import { callsOf, type Program } from '../../program/program.js';
import { usedIds } from '../../program/walk.js';
import type { Lane } from '../../executor/executor.js';
import type { Log } from '../../support/log.js';
import { Bench } from '../../executor/reproducer.js';
import type { Failure, Grounds } from '../../crash/outcome-of.js';
import { investigate, type Inquiry } from '../../triage/investigate.js';
import { confirmLoadCrash } from '../../triage/load-crash.js';
import { misuseIn } from '../../triage/misuse.js';
import { recheck } from '../../triage/recheck.js';
import { checkWiring } from '../../triage/unwired.js';
import { LOADING, type Fault, type Suspect, type Verdict } from '../../triage/verdict.js';
import type { Arena } from '../../search/surface-state.js';
import type { Filed } from '../../findings/describer.js';
import { missingDetector } from '../../checks/needs.js';
import { Docket, type Case } from '../../triage/crash-queue.js';
import type { Field } from '../../search/target-state.js';
import type { Findings } from '../../findings/findings.js';
import { nativeOf } from '../../crash/fault-id.js';
import type { Session } from '../../executor/session.js';
import type { WiringCheck } from '../../search/wiring.js';

const RUNS = { firstOfCause: 3, later: 1 };
/** One fault's shrinking may not keep the others waiting for longer. */
const MOST_SHRINKING_MS = 4000;

export class Court {
  readonly docket = new Docket();

  constructor(
    private readonly session: Session,
    private readonly field: Field,
    private readonly findings: Findings,
    private readonly log: Log,
    private readonly hasTime: () => boolean,
    private readonly onFinding: (filed: Filed) => void,
  ) {}

  /** `focus` is the entry that the program was made for. True if the death is of a new sort. */
  suspect(arena: Arena, suspect: Suspect, focus: string | undefined): boolean {
    const { death, run } = suspect.failure;
    const isLate = death.phase === 'gc' || death.phase === 'exit' || suspect.program.ending !== undefined;
    const entry =
      death.record?.facts?.entry ??
      (isLate ? undefined : death.phase === 'call' ? (run.entry ?? focus) : focus);
    if (entry !== undefined && arena.subjects.get(entry)?.isFuzzed === false) return false;
    return this.docket.add(
      arena,
      suspect,
      entry,
      misuseIn(suspect, arena.grounds) ?? suspect.failure.diagnosis.site,
    );
  }

  async hear(lane: Lane, heard: Case & { isFirstOfCause: boolean }): Promise<void> {
    const { arena, suspect, entry } = heard;
    if (this.findings.absorbs(suspect.failure, entry ?? '', arena.grounds)) return;
    const began = performance.now();
    const hasTime = () => this.hasTime() && performance.now() - began < MOST_SHRINKING_MS;
    const onFailure = (program: Program, failure: Failure) => {
      const isOther = failure.diagnosis.site !== suspect.failure.diagnosis.site && !failure.death.limit;
      if (isOther && failure.death.phase === 'call') this.suspect(arena, { program, failure }, undefined);
    };
    const bench = new Bench(lane, arena.grounds, this.callMsOf(arena, entry), onFailure);
    const verdict = await investigate(
      suspect,
      bench,
      this.inquiry(
        arena,
        heard.isFirstOfCause && arena.grounds.standing !== 'cuda' ? RUNS.firstOfCause : RUNS.later,
        hasTime,
      ),
    );
    this.docket.close(heard, verdict);
    const focus = arena.subjects.get(suspect.history?.slice.focus.entry.name ?? '');
    if (focus && verdict?.type === 'note' && verdict.kind === 'unconfirmed') focus.needsFreshChild = true;
    const outcome = verdict?.type === 'note' ? verdict.kind : (verdict?.type ?? 'nothing');
    this.log.info(
      { entry, site: suspect.failure.diagnosis.site, outcome, ms: Math.round(performance.now() - began) },
      'triage',
    );
    if (verdict && verdict.type !== 'known' && arena.subjects.get(verdict.entry ?? '')?.isFuzzed !== false)
      await this.record(verdict, arena.grounds);
  }

  async checkWiring(lane: Lane, { arena, entry, program }: WiringCheck): Promise<void> {
    await this.record(
      await checkWiring(entry, program, new Bench(lane, arena.grounds, this.callMsOf(arena, entry))),
      arena.grounds,
    );
  }

  async hearLoadCrashes(lane: Lane): Promise<void> {
    for (const { venue, run } of this.field.crashes) {
      const grounds = this.field.groundsOf(venue);
      const bench = new Bench(lane, grounds, this.session.options.timeoutMs);
      await this.record(
        await confirmLoadCrash(this.session.target.path, run, bench, RUNS.firstOfCause),
        grounds,
      );
    }
  }

  /** For the baseline: what a stored program hits on this binary. */
  async replay(lane: Lane, stored: Parameters<Replay>[0]): Promise<Hit | 'not-run' | undefined> {
    const arena = this.field.arenas.find(({ surface }) => surface === stored.surface);
    if (!arena?.mayRun(stored.program) || missingDetector(stored, this.session)) return 'not-run';
    const program = onModules(stored, arena.grounds.venue.realm.modules);
    const bench = new Bench(lane, arena.grounds, this.callMsOf(arena, stored.function));
    const verdict = await recheck(
      { ...stored, program },
      bench,
      this.inquiry(arena, 1, () => true),
    );
    if (verdict?.type !== 'fault') return undefined;
    return arena.roleOf(verdict.entry) === 'fuzz'
      ? this.record(verdict, arena.grounds)
      : this.findings.hitOf(verdict, arena.grounds);
  }

  private async record(verdict: Verdict, grounds: Grounds): Promise<Hit | undefined> {
    if (verdict?.type === 'note') this.findings.note(verdict, grounds.venue.realm);
    if (verdict?.type !== 'fault') return undefined;
    const { hit, shown } = await this.findings.file(verdict, grounds);
    if (shown) this.onFinding(shown);
    if (shown?.finding.reach === 'native-only') this.tryInPublic(verdict);
    return hit;
  }

  /** Has each public entry that runs the same native function try the same arguments. */
  private tryInPublic(fault: Fault): void {
    const call = callsOf(fault.program).at(-1);
    if (
      !call ||
      usedIds([{ ...call, holder: { kind: 'undefined' } }]).size > 0 ||
      JSON.stringify(call.args).includes('"export"')
    )
      return;
    for (const subject of this.field.arenas.find(({ surface }) => surface === 'public')?.subjects.values() ??
      []) {
      const { entry, natives, seeds } = subject;
      if (entry.name !== fault.entry && !natives.has(nativeOf(fault.failure) ?? '')) continue;
      const [seed] = seeds.accepted;
      const holder = seed?.call.holder ?? holderOf(entry);
      const again = makeCall(
        seed?.call.id ?? 0,
        entry,
        seed?.call.access ?? call.access,
        holder,
        undefined,
        call.args,
        subject.givesPromise,
      );
      if (!subject.overloads)
        subject.queued.push({ steps: [...(seed?.steps ?? []), again], watch: fault.program.watch });
    }
  }

  private callMsOf(arena: Arena, entry: string | undefined): number {
    return (
      arena.subjects.get(entry ?? LOADING)?.selection.settings.timeoutMs ?? this.session.options.timeoutMs
    );
  }

  private inquiry(arena: Arena, runs: number, mayContinue: () => boolean): Inquiry {
    return {
      runs,
      mayContinue,
      isKnown: (failure, entry) => this.findings.absorbs(failure, entry, arena.grounds),
      hasProbe: this.session.setting.probe !== undefined,
      usesNodeApi: arena.inspection.usesNodeApi,
      isNative: (entry) => arena.subjects.get(entry)?.entry.native ?? true,
      isUnsafe: (entry) => arena.subjects.get(entry)?.selection.settings.unsafe ?? false,
    };
  }
}
