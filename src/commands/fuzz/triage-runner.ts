// Takes suspects to verdicts, and files them.
import type { Hit, Replay } from '../../baseline/baseline.js';
import { holderOf, makeCall } from '../../generate/calls.js';
import { onModules } from '../../program/finding-record.js';
import { callsOf, type Program } from '../../program/program.js';
import { usedIds } from '../../program/walk.js';
import type { Executor } from '../../executor/executor.js';
import type { Log } from '../../support/log.js';
import { Reproducer } from '../../executor/reproducer.js';
import type { CrashOutcome, CrashContext } from '../../crash/outcome-of.js';
import { investigate, type Inquiry } from '../../triage/investigate.js';
import { confirmLoadCrash } from '../../triage/load-crash.js';
import { misuseIn } from '../../triage/misuse.js';
import { recheck } from '../../triage/recheck.js';
import { checkWiring } from '../../triage/unwired.js';
import { LOADING, type Fault, type Crash, type Verdict } from '../../triage/verdict.js';
import type { SurfaceState } from '../../search/surface-state.js';
import type { Filed } from '../../findings/describer.js';
import { missingDetector } from '../../checks/needs.js';
import { CrashQueue, type Case } from '../../triage/crash-queue.js';
import type { TargetState } from '../../search/target-state.js';
import type { Findings } from '../../findings/findings.js';
import { nativeOf } from '../../crash/fault-id.js';
import type { Session } from '../../executor/session.js';
import type { WiringCheck } from '../../search/wiring.js';

const RUNS = { firstOfCause: 3, later: 1 };
/** One fault's shrinking may not keep the others waiting for longer. */
const MOST_SHRINKING_MS = 4000;

export class Court {
  readonly queue = new CrashQueue();

  constructor(
    private readonly session: Session,
    private readonly targetState: TargetState,
    private readonly findings: Findings,
    private readonly log: Log,
    private readonly hasTime: () => boolean,
    private readonly onFinding: (filed: Filed) => void,
  ) {}

  /** `focus` is the entry that the program was made for. True if the crash is of a new sort. */
  crash(surface: SurfaceState, crash: Crash, focus: string | undefined): boolean {
    const { exit, run } = crash.outcome;
    const isLate = exit.phase === 'gc' || exit.phase === 'exit' || crash.program.ending !== undefined;
    const entry =
      exit.record?.facts?.entry ??
      (isLate ? undefined : exit.phase === 'call' ? (run.entry ?? focus) : focus);
    if (entry !== undefined && surface.entries.get(entry)?.isFuzzed === false) return false;
    return this.queue.add(
      surface,
      crash,
      entry,
      misuseIn(crash, surface.context) ?? crash.outcome.diagnosis.site,
    );
  }

  async hear(executor: Executor, taken: Case & { isFirstOfCause: boolean }): Promise<void> {
    const { surface, crash, entry } = taken;
    if (this.findings.isDuplicate(crash.outcome, entry ?? '', surface.context)) return;
    const began = performance.now();
    const hasTime = () => this.hasTime() && performance.now() - began < MOST_SHRINKING_MS;
    const onCrash = (program: Program, outcome: CrashOutcome) => {
      const isOther = outcome.diagnosis.site !== crash.outcome.diagnosis.site && !outcome.exit.limit;
      if (isOther && outcome.exit.phase === 'call') this.crash(surface, { program, outcome }, undefined);
    };
    const reproducer = new Reproducer(executor, surface.context, this.callMsOf(surface, entry), onCrash);
    const verdict = await investigate(
      crash,
      reproducer,
      this.inquiry(
        surface,
        taken.isFirstOfCause && surface.context.standing !== 'cuda' ? RUNS.firstOfCause : RUNS.later,
        hasTime,
      ),
    );
    this.queue.close(taken, verdict);
    const focus = surface.entries.get(crash.history?.slice.focus.entry.name ?? '');
    if (focus && verdict?.type === 'note' && verdict.kind === 'unconfirmed') focus.needsFreshChild = true;
    const outcome = verdict?.type === 'note' ? verdict.kind : (verdict?.type ?? 'nothing');
    this.log.info(
      { entry, site: crash.outcome.diagnosis.site, outcome, ms: Math.round(performance.now() - began) },
      'triage',
    );
    if (verdict && verdict.type !== 'known' && surface.entries.get(verdict.entry ?? '')?.isFuzzed !== false)
      await this.record(verdict, surface.context);
  }

  async checkWiring(executor: Executor, { surface, entry, program }: WiringCheck): Promise<void> {
    await this.record(
      await checkWiring(
        entry,
        program,
        new Reproducer(executor, surface.context, this.callMsOf(surface, entry)),
      ),
      surface.context,
    );
  }

  async hearLoadCrashes(executor: Executor): Promise<void> {
    for (const { spec, run } of this.targetState.crashes) {
      const context = this.targetState.contextOf(spec);
      const reproducer = new Reproducer(executor, context, this.session.options.timeoutMs);
      await this.record(
        await confirmLoadCrash(this.session.target.path, run, reproducer, RUNS.firstOfCause),
        context,
      );
    }
  }

  /** For the baseline: what a stored program hits on this binary. */
  async replay(executor: Executor, stored: Parameters<Replay>[0]): Promise<Hit | 'not-run' | undefined> {
    const surface = this.targetState.surfaces.find(({ surface }) => surface === stored.surface);
    if (!surface?.mayRun(stored.program) || missingDetector(stored, this.session)) return 'not-run';
    const program = onModules(stored, surface.context.spec.moduleSet.modules);
    const reproducer = new Reproducer(executor, surface.context, this.callMsOf(surface, stored.function));
    const verdict = await recheck(
      { ...stored, program },
      reproducer,
      this.inquiry(surface, 1, () => true),
    );
    if (verdict?.type !== 'fault') return undefined;
    return surface.roleOf(verdict.entry) === 'fuzz'
      ? this.record(verdict, surface.context)
      : this.findings.hitOf(verdict, surface.context);
  }

  private async record(verdict: Verdict, context: CrashContext): Promise<Hit | undefined> {
    if (verdict?.type === 'note') this.findings.note(verdict, context.spec.moduleSet);
    if (verdict?.type !== 'fault') return undefined;
    const { hit, shown } = await this.findings.file(verdict, context);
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
    for (const state of this.targetState.surfaces
      .find(({ surface }) => surface === 'public')
      ?.entries.values() ?? []) {
      const { entry, natives, seeds } = state;
      if (entry.name !== fault.entry && !natives.has(nativeOf(fault.outcome) ?? '')) continue;
      const [seed] = seeds.accepted;
      const holder = seed?.call.holder ?? holderOf(entry);
      const again = makeCall(
        seed?.call.id ?? 0,
        entry,
        seed?.call.access ?? call.access,
        holder,
        undefined,
        call.args,
        state.givesPromise,
      );
      if (!state.overloads)
        state.queued.push({ steps: [...(seed?.steps ?? []), again], watch: fault.program.watch });
    }
  }

  private callMsOf(surface: SurfaceState, entry: string | undefined): number {
    return (
      surface.entries.get(entry ?? LOADING)?.selection.settings.timeoutMs ?? this.session.options.timeoutMs
    );
  }

  private inquiry(surface: SurfaceState, runs: number, mayContinue: () => boolean): Inquiry {
    return {
      runs,
      mayContinue,
      isKnown: (outcome, entry) => this.findings.isDuplicate(outcome, entry, surface.context),
      hasProbe: this.session.executorConfig.probe !== undefined,
      usesNodeApi: surface.inspection.usesNodeApi,
      isNative: (entry) => surface.entries.get(entry)?.entry.native ?? true,
      isUnsafe: (entry) => surface.entries.get(entry)?.selection.settings.unsafe ?? false,
    };
  }
}
