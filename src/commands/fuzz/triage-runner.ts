// Runs triage on an executor, and acts on its verdicts: files them, and tells the search what to retry.
import type { Replay } from '../../triage/baseline/items.js';
import { missingDetector } from '../../detect/checks/needs.js';
import { nativeOf } from '../../detect/crash/fault-id.js';
import { outcomeOf } from '../../detect/crash/outcome-of.js';
import type { LaunchSpec } from '../../executor/executor-config.js';
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer, ScriptCannotRun } from '../../executor/reproducer.js';
import type { Session } from '../../executor/session.js';
import { hitOf, type Filed, type Hit } from '../../triage/findings/filed.js';
import type { Findings } from '../../triage/findings/findings.js';
import { inFolder } from '../../program/checkout.js';
import { onModules } from '../../program/finding-record.js';
import type { ModuleSet, Surface } from '../../program/program.js';
import { plainNote } from '../../protocol/note-draft.js';
import { crashOf } from '../../protocol/outcome.js';
import type { Reproducer } from '../../protocol/reproducer.js';
import type { Budget } from '../../search/budget.js';
import type { Search } from '../../search/search.js';
import { surfaceNamed, type TargetState } from '../../search/target-state.js';
import { TUNING } from '../../search/tuning.js';
import type { WiringTest } from '../../search/wiring.js';
import type { Log } from '../../support/log.js';
import { runningTime } from '../../support/running-time.js';
import { projectFolder } from '../../target/manifest.js';
import { isHang, type CrashQueue, type QueuedCrash } from '../../triage/crash-queue.js';
import { confirmLoadCrash } from '../../triage/load-crash.js';
import { isCleanInTurn } from '../../triage/experiments/in-turn.js';
import { recheck } from '../../triage/recheck.js';
import type { Knowledge } from '../../triage/experiments/knowledge.js';
import { keepingOthers } from '../../triage/other-crashes.js';
import { review } from '../../triage/review.js';
import { triage } from '../../triage/triage.js';
import { checkWiring } from '../../triage/unwired.js';
import { LOADING, type Fault, type Verdict } from '../../triage/verdict.js';
import type { TriageView } from '../../triage/view.js';

const RUNS = 3;
const LOCK_WAIT = /mutex_lock|rwlock|lock_wait|spin_lock|sem_wait|Mutex::lock|mutex::lock/;
/** A fresh Node costs ten forks, so of a long baseline only so many faults are confirmed again. */
const MOST_CONFIRMED_AGAIN = 40;
const LONG_QUEUE = 6;
/** With ample time, a crash gets so many times the usual. More where each try starts a Node, or makes a CUDA context. */
const AMPLE = { usual: 3, dear: 8 };

export interface TriageParts {
  session: Session;
  target: TargetState;
  queue: CrashQueue;
  findings: Findings;
  search: Search;
  budget: Budget;
  log: Log;
  viewOf: (surface: Surface) => TriageView;
  knowledgeOf: (surface: Surface) => Knowledge;
  onFinding: (filed: Filed) => void;
}

export class TriageRunner {
  /** How many of the baseline's programs have failed in a fork. */
  private known = 0;

  constructor(private readonly parts: TriageParts) {}

  /** More crashes wait than there is time for. */
  get isHurried(): boolean {
    const { budget, queue } = this.parts;
    const count = queue.waiting.length + queue.running.size;
    return budget.hasDeadline ? budget.triageMsFor(count, 0) < TUNING.crashMs : count > LONG_QUEUE;
  }

  async triage(executor: Executor, taken: QueuedCrash): Promise<void> {
    const { target, queue, search, budget, log, viewOf } = this.parts;
    const { crash, entry } = taken;
    const surface = surfaceNamed(target, crash.surface)!;
    const view = viewOf(surface.name);
    const began = runningTime();
    const { isHurried } = this;
    const isDear = crash.program.workers !== undefined || view.processDetector === 'cuda' || isHang(taken);
    const leastMs = isHurried && !isDear ? TUNING.crashMs / AMPLE.usual : TUNING.crashMs;
    const ampleMs = TUNING.crashMs * AMPLE[isDear ? 'dear' : 'usual'];
    const shareMs = taken.wasCutShort
      ? ampleMs
      : budget.triageMsFor(queue.waiting.length + 2 * LONG_QUEUE, 0);
    const mostMs = Math.max(leastMs, Math.min(shareMs, ampleMs));
    const isGlance = isHurried && budget.hasDeadline && !taken.wasCutShort && !isDear;
    const mayContinue = () => budget.triageFraction < 1 && runningTime() - began < mostMs;
    const { verdict, others } = await triage(crash, this.reproducerFor(executor, surface.spec, entry), view, {
      runs: view.processDetector === 'cuda' ? 1 : RUNS,
      isHurried,
      isGlance,
      waitsForSlow: budget.mayWaitForSlow,
      mayContinue,
    });
    for (const other of others) queue.add(other);
    const outcome =
      verdict.type === 'note' ? verdict.kind : verdict.type === 'dismissed' ? verdict.reason : verdict.type;
    log.info(
      {
        entry,
        site: crash.outcome.diagnosis.site,
        outcome,
        hurried: isHurried,
        ms: Math.round(runningTime() - began),
      },
      'triage',
    );
    if (outcome === 'needs more than a glance') return queue.putBack(taken);
    if (outcome === 'unconfirmed') {
      search.retryInNewChildren(crash);
      const hadAmple = mostMs === ampleMs && budget.triageFraction < 1;
      if (!mayContinue() && !hadAmple) return queue.putBack(taken);
    }
    queue.close(taken, verdict);
    const isOthers =
      (verdict.type === 'fault' || verdict.type === 'note') && !view.isFuzzed(verdict.entry ?? '');
    if (!isOthers) await this.file(verdict, surface.spec.moduleSet);
  }

  /** Has trials show why the fault occurs. Gives the finding as it is now told. */
  async review(executor: Executor, filed: Filed, mayContinue: () => boolean): Promise<Filed | undefined> {
    const { target, queue, findings, viewOf, knowledgeOf, log } = this.parts;
    const { fault, moduleSet, finding } = filed;
    const surface = surfaceNamed(target, moduleSet.surface);
    const began = runningTime();
    const isLockWait = finding.frames.some((frame) => LOCK_WAIT.test(frame.function ?? ''));
    if (!surface) return findings.revise(filed, undefined);
    const reproducer = this.reproducerFor(executor, surface.spec, fault.entry);
    // A baseline depends on this one trial, so it is made even when there is no time for the others.
    if (!mayContinue()) return findings.revise(filed, undefined, await isCleanInTurn(fault, reproducer));
    const { watched, others } = keepingOthers(reproducer, {
      outcome: fault.outcome,
      surface: surface.name,
    });
    const found = await review(fault, isLockWait, {
      reproducer: watched,
      view: viewOf(surface.name),
      knowledge: knowledgeOf(surface.name),
      mayContinue,
    }).finally(() => {
      // In an entry that has a finding, it is most often that finding as it shows after a change.
      for (const other of others)
        if (findings.idsOf(surface.name, other.outcome.run.entry ?? fault.entry).length === 0)
          queue.add(other);
    });
    const needsOverlap = await isCleanInTurn(found?.fault ?? fault, reproducer);
    const ms = Math.round(runningTime() - began);
    log.info({ entry: fault.entry, id: finding.id, proved: found?.proof?.label, ms }, 'review');
    return findings.revise(filed, found, needsOverlap);
  }

  async testWiring(executor: Executor, { surface, entry, program }: WiringTest): Promise<void> {
    const fault = await checkWiring(entry, program, this.reproducerFor(executor, surface.spec, entry));
    if (fault) await this.file(fault, surface.spec.moduleSet);
  }

  async triageLoadCrashes(executor: Executor): Promise<void> {
    const { target, viewOf } = this.parts;
    for (const { spec, run } of target.crashes) {
      const { moduleSet } = spec;
      const reproducer = this.reproducerFor(executor, spec);
      const outcome = crashOf(outcomeOf(run, target.context));
      const fault = await confirmLoadCrash(moduleSet, outcome, reproducer, viewOf(moduleSet.surface), RUNS);
      await this.file(fault, moduleSet);
    }
  }

  /** For the baseline: what a stored program hits on this binary. */
  async replay(executor: Executor, ...[stored, isKnown]: Parameters<Replay>): ReturnType<Replay> {
    const { session, target, findings, viewOf } = this.parts;
    const surface = surfaceNamed(target, stored.surface);
    // A surface that crashes as it loads has no entries, so only that crash can be tried on it.
    const unloadable = target.crashes.find(({ spec }) => spec.moduleSet.surface === stored.surface);
    const spec = surface?.mayRun(stored.program)
      ? surface.spec
      : stored.function === LOADING && unloadable?.spec;
    if (!spec || missingDetector(stored, session.executorConfig)) return 'not-run';
    const { moduleSet } = spec;
    const verdict = await recheck(
      { ...stored, program: inFolder(onModules(stored, moduleSet.modules), projectFolder(moduleSet.root)) },
      this.reproducerFor(executor, spec, stored.function),
      viewOf(stored.surface),
      async (fault) =>
        !!isKnown &&
        this.known++ >= MOST_CONFIRMED_AGAIN &&
        isKnown(hitOf(await findings.describe(fault, moduleSet)).symptom),
    ).catch((error: unknown) => {
      if (!(error instanceof ScriptCannotRun)) throw error;
      findings.note(plainNote('script', error.message));
      return 'not-run' as const;
    });
    if (verdict === 'not-run' || verdict.type === 'no fault') return verdict;
    const isOwn = !surface || surface.answersFor(verdict.entry);
    return isOwn ? this.fileFault(verdict, moduleSet) : findings.hitOf(verdict, moduleSet);
  }

  private async file(verdict: Verdict, moduleSet: ModuleSet): Promise<void> {
    const { session, findings } = this.parts;
    session.binaryWatch.check();
    if (verdict.type === 'note') findings.note(verdict, moduleSet);
    if (verdict.type === 'duplicate') findings.fileDuplicate(verdict, moduleSet.surface);
    if (verdict.type === 'fault') await this.fileFault(verdict, moduleSet);
  }

  private async fileFault(verdict: Fault, moduleSet: ModuleSet): Promise<Hit> {
    const { findings, search, onFinding } = this.parts;
    const { hit, shown } = await findings.file(verdict, moduleSet);
    if (shown) onFinding(shown);
    search.retryOnSiblings(verdict.program, verdict.entry, moduleSet.surface);
    const { program, confirmed } = verdict;
    if (shown && (program.watch?.heap ?? program.watch?.bytes) && !confirmed.plainNode)
      search.examinePastGuard(program, verdict.entry, moduleSet.surface);
    if (shown?.finding.reach === 'native-only')
      search.retryInPublic(verdict.program, verdict.entry, nativeOf(verdict.outcome));
    return hit;
  }

  private reproducerFor(executor: Executor, spec: LaunchSpec, entry = LOADING): Reproducer {
    const { session, target } = this.parts;
    const state = surfaceNamed(target, spec.moduleSet.surface)?.entries.get(entry);
    const { timeoutMs } = state?.selection.settings ?? session.options;
    return new ExecutorReproducer(executor, { spec, context: target.context }, timeoutMs);
  }
}
