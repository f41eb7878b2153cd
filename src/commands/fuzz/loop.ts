// One run: keeps every executor busy with the search or with triage until the budgets are spent.
import type { Baseline, Judgement } from '../../baseline/baseline.js';
import { originOf } from '../../baseline/file.js';
import type { Coverage } from '../../coverage/coverage.js';
import type { Value } from '../../program/value.js';
import type { Environment, Results } from '../../report/report.js';
import type { Executor } from '../../executor/executor.js';
import type { Log } from '../../support/log.js';
import { Budget } from '../../search/budget.js';
import { Court } from './triage-runner.js';
import type { Filed } from '../../findings/describer.js';
import { isHang } from '../../triage/crash-queue.js';
import { describeEnvironment } from './environment.js';
import { ErrandRunner } from '../../search/stages/stage-scheduler.js';
import { Errands } from '../../search/stages/checks.js';
import type { FuzzEvent } from '../events.js';
import type { TargetState } from '../../search/target-state.js';
import { Findings, hitOf } from '../../findings/findings.js';
import { noteLeftovers } from './closing-notes.js';
import { describeTarget, resultsOf } from './results.js';
import { performerOn, Search, type Performer } from '../../search/search.js';
import type { Session } from '../../executor/session.js';
import type { EntryState } from '../../search/entry-state.js';
import { missingChecks, recursionCheck, type WiringCheck } from '../../search/wiring.js';

/** Triage may run this far ahead of the search, so that the first finding is not kept waiting. */
const TRIAGE_LEAD_MS = 300;

export interface Equipment {
  baseline: Baseline;
  samples: Value[];
  coverage: Coverage | undefined;
  log: Log;
  emit: (event: FuzzEvent) => void;
}

export class Campaign {
  readonly findings: Findings;
  readonly budget: Budget;
  readonly search: Search;
  private readonly court: Court;
  private readonly errands: ErrandRunner;
  private readonly environment: Environment;
  private readonly wiring: WiringCheck[];
  private readonly checkedForRecursion = new Set<EntryState>();
  private readonly judgement: Judgement;
  /** Findings from before the search, whose state is known only once the baseline has been replayed. */
  private unjudged: Filed[] | undefined = [];
  private readonly handedBack: ((perform: Performer) => Promise<void>)[] = [];
  private isExhausted = false;
  private isStopped = false;
  private busy = 0;
  private sleepers: (() => void)[] = [];

  constructor(
    private readonly session: Session,
    private readonly targetState: TargetState,
    private readonly equipment: Equipment,
  ) {
    const { options, executorConfig, executors, target } = session;
    const { log, baseline } = equipment;
    this.findings = new Findings(session, targetState);
    this.budget = new Budget(options, executors.length);
    this.court = new Court(
      session,
      targetState,
      this.findings,
      log,
      () => this.budget.triageFraction < 1,
      (filed) => this.announce(filed),
    );
    const onCrash = this.court.crash.bind(this.court);
    this.search = new Search(session, targetState, equipment.samples, this.budget, log, {
      onCrash,
      onSlice: (surface, state) => {
        const check =
          this.checkedForRecursion.has(state) || !state.isFuzzed ? undefined : recursionCheck(surface, state);
        if (!check) return;
        this.wiring.push(check);
        this.checkedForRecursion.add(state);
      },
    });
    const errands = new Errands(targetState.surfaces, executorConfig.techniques, this.search.random);
    this.errands = new ErrandRunner(errands, this.search, this.budget, log, onCrash);
    this.wiring = missingChecks(targetState, target).filter(
      ({ surface, entry }) => surface.roleOf(entry) === 'fuzz',
    );
    const gpu = executorConfig.cuda?.gpu;
    const techniques = executorConfig.techniques.filter(
      (name) => (name !== 'device-guards' || gpu) && (name !== 'coverage' || equipment.coverage),
    );
    const detectors = [
      'signals',
      ...techniques,
      ...[session.sanitizer, gpu && 'cuda', gpu && options.cudaSanitizer].filter(
        (name) => name !== undefined,
      ),
    ];
    this.environment = describeEnvironment({
      sandbox: !!executorConfig.sandbox,
      probe: !!executorConfig.probe,
      detectors,
      binaries: targetState.binaries,
    });
    if (gpu) this.environment.gpu = { name: gpu.name, driver: gpu.driver };
    this.judgement = baseline.judge(
      originOf({ target: describeTarget(target), environment: this.environment }),
    );
    for (const draftNote of targetState.notes) this.findings.note(draftNote);
  }

  /** Before the search: a crash at load, and what has become of the baseline's programs. */
  async begin(): Promise<void> {
    const free = [...this.session.executors];
    await this.court.hearLoadCrashes(free[0]!);
    await this.judgement.replay(async (stored) => {
      const executor = free.pop()!;
      return this.court.replay(executor, stored).finally(() => free.push(executor));
    }, free.length);
    const early = this.unjudged ?? [];
    this.unjudged = undefined;
    for (const filed of early) this.announce(filed);
  }

  private announce(filed: Filed): void {
    if (this.unjudged) return void this.unjudged.push(filed);
    const finding = Object.assign(filed.finding, this.judgement.stateOf(hitOf(filed)));
    this.equipment.emit({ type: 'finding', finding, evidence: filed.evidence });
  }

  async work(executor: Executor): Promise<void> {
    const perform = performerOn(executor, this.equipment.coverage);
    while (!this.isStopped) {
      this.busy++;
      const hasWorked =
        (await this.takeBack(perform)) ||
        (await this.triage(executor, false)) ||
        (await this.explore(executor, perform)) ||
        (await this.triage(executor, true));
      this.busy--;
      if (hasWorked || this.busy === 0) this.wake();
      if (hasWorked) continue;
      if (this.busy === 0) return;
      await new Promise<void>((wake) => this.sleepers.push(wake));
    }
  }

  get isSearching(): boolean {
    return this.budget.maySearch && !this.isExhausted && !this.isStopped;
  }

  stop(): void {
    this.isStopped = true;
    this.wake();
  }

  /** Tells idle executors that there may be work. */
  wake(): void {
    for (const wake of this.sleepers.splice(0)) wake();
  }

  /** The executors stay until work that goes on elsewhere has ended, since it may bring them more. */
  async waitFor(work: Promise<void>): Promise<void> {
    this.busy++;
    await work.finally(() => {
      this.busy--;
      this.wake();
    });
  }

  /** Has the next free executor run a slice that the workers could not. */
  readonly handBack: Performer = (task, spec) =>
    new Promise((resolve) => {
      this.handedBack.push((perform) => perform(task, spec).then(resolve));
      this.wake();
    });

  private async takeBack(perform: Performer): Promise<boolean> {
    const job = this.handedBack.shift();
    await job?.(perform);
    return job !== undefined;
  }

  /** After the last executor has stopped. */
  conclude(): void {
    noteLeftovers(this.session, this.targetState, this.findings, this.court.queue.waiting);
  }

  results(complete: boolean): Results {
    const { session, targetState, findings, search, environment, judgement } = this;
    return resultsOf({
      session,
      targetState,
      findings,
      search,
      environment,
      judgement,
      searchSeconds: this.budget.searchSeconds,
      complete,
    });
  }

  progress(seconds: number): FuzzEvent {
    const { budget } = this;
    const entries = this.targetState.surfaces
      .flatMap((surface) => [...surface.entries.values()])
      .filter(({ isFuzzed }) => isFuzzed);
    const isSearching = budget.searchFraction < 1;
    return {
      type: 'progress',
      stage: isSearching ? 'search' : 'triage',
      seconds,
      fraction: isSearching ? budget.searchFraction : budget.triageFraction,
      calls: budget.calls,
      entries: entries.length,
      reached: entries.filter(({ calls }) => calls > 0).length,
      exercised: entries.filter(({ accepted }) => accepted > 0).length,
      findings: this.findings.filed.size,
      suspects: this.court.queue.waiting.length,
    };
  }

  private async explore(executor: Executor, perform: Performer): Promise<boolean> {
    const { budget, search } = this;
    if (!budget.maySearch) return false;
    const began = performance.now();
    const ranErrand = await this.errands.run(executor, this.session.options.timeoutMs);
    // Another executor may have taken the last calls meanwhile, and an entry's turn would be spent on none.
    if (!ranErrand && !budget.maySearch) return false;
    const hasWorked = ranErrand || (await search.slice(perform));
    budget.searchMs += performance.now() - began;
    this.isExhausted = !hasWorked;
    return hasWorked;
  }

  /** Unless the executor is `idle`, only while triage has not had more time than the search. */
  private async triage(executor: Executor, idle: boolean): Promise<boolean> {
    const { budget, court } = this;
    const isDue = idle || budget.isCounted || budget.triageMs < budget.searchMs + TRIAGE_LEAD_MS;
    if (!isDue || budget.triageFraction >= 1) return false;
    const began = performance.now();
    const check = this.wiring.shift();
    const taken = check
      ? undefined
      : court.queue.take(idle || (budget.mayExamineHang && !this.search.scheduler.isSweeping));
    if (check) await court.checkWiring(executor, check);
    else if (taken) await court.hear(executor, taken);
    else return false;
    budget.triageMs += performance.now() - began;
    if (taken && isHang(taken)) budget.hangMs += performance.now() - began;
    return true;
  }
}
