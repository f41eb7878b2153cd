// One run: keeps every executor busy with the search or with triage until the budgets are spent.
import type { Baseline, Judgement } from '../../triage/baseline/baseline.js';
import type { Replay } from '../../triage/baseline/items.js';
import { originOf } from '../../triage/baseline/file.js';
import { OpenFindings } from '../../search/corpus/open-findings.js';
import type { Coordinator } from '../distributed/remote-executors.js';
import type { LaunchSpec } from '../../executor/executor-config.js';
import type { Executor } from '../../executor/executor.js';
import type { Session } from '../../executor/session.js';
import type { SliceExecutor, SliceResult, SliceTask } from '../../executor/slice-task.js';
import type { Filed } from '../../triage/findings/filed.js';
import { Findings } from '../../triage/findings/findings.js';
import { GUARDED, type Surface } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { Crash } from '../../protocol/crash.js';
import { plainNote, type NoteDraft } from '../../protocol/note-draft.js';
import type { Environment, Results } from '../../report/report.js';
import { Budget } from '../../search/budget.js';
import { Search } from '../../search/search.js';
import { CorpusSource } from '../../search/seeds/corpus.js';
import { allEntries, type TargetState } from '../../search/target-state.js';
import type { Log } from '../../support/log.js';
import { runningTime } from '../../support/running-time.js';
import { projectFolder } from '../../target/manifest.js';
import { CrashQueue, isHang } from '../../triage/crash-queue.js';
import { describeTarget } from '../describe-target.js';
import type { FuzzEvent } from '../events.js';
import type { Aim } from './aim-at-change.js';
import { CarriedFindings } from './carry-findings.js';
import { addClosingNotes, couldFailRun } from './closing-notes.js';
import { environmentOf } from './environment.js';
import { judged, resultsOf } from './results.js';
import { ReviewQueue } from './review-queue.js';
import { TriageRunner } from './triage-runner.js';
import { describedTarget, triageView } from './views.js';

/** Triage may run this far ahead of the search, so that the first finding is not kept waiting. */
const TRIAGE_LEAD_MS = 300;
/** Of the time of the helpers beside a GPU. */
const HELPERS_TRIAGE_SHARE = 0.7;

export interface LoopInputs {
  baseline: Baseline;
  samples: Value[];
  aim?: Aim;
  log: Log;
  emit: (event: FuzzEvent) => void;
}

export class FuzzLoop implements Coordinator {
  readonly findings: Findings;
  readonly search: Search;
  readonly carried: CarriedFindings | undefined;
  private readonly budget: Budget;
  /** On a GPU, the executors that do all but the search on the card. */
  private readonly helpers: Executor[];
  private readonly queue: CrashQueue;
  private readonly triageRunner: TriageRunner;
  private readonly environment: Environment;
  private readonly judgement: Judgement;
  /** Findings from before the search, whose state is known only once the baseline has been replayed. */
  private unjudged: Filed[] | undefined = [];
  private readonly handedBack: ((executor: Executor) => Promise<void>)[] = [];
  private readonly reviews: ReviewQueue;
  /** The ids of new findings that may yet turn out to be symptoms of an accepted cause. */
  private readonly heldBack = new Set<string>();
  private unexamined = 0;
  private isExhausted = false;
  private isStopped = false;
  private busy = 0;
  private sleepers: (() => void)[] = [];

  constructor(
    private readonly session: Session,
    private readonly targetState: TargetState,
    private readonly inputs: LoopInputs,
  ) {
    const { options, executors, target } = session;
    const { log, baseline, samples, aim } = inputs;
    this.environment = environmentOf(session.executorConfig, targetState.binaries);
    const hashes = this.environment.binaries.map(({ sha256 }) => sha256);
    const described = describedTarget(session, targetState, hashes);
    const findings = (this.findings = new Findings(described));
    this.judgement = baseline.judge(
      {
        ...originOf({ target: describeTarget(target), environment: this.environment }),
        folder: projectFolder(target.path),
      },
      findings,
    );
    this.helpers = session.executorConfig.cuda?.hasHelpers ? executors.slice(1) : [];
    const budget = (this.budget = new Budget(
      options,
      executors.length - this.helpers.length,
      this.helpers.length,
    ));
    const viewOf = (surface: Surface) => triageView(session, targetState, findings, surface);
    const queue = (this.queue = new CrashQueue(viewOf, (crash, entry) => this.isAcceptable(crash, entry)));
    const warn = (message: string) => this.note(plainNote('corpus', message));
    const { corpus, corpusOnly } = options;
    const { secrets, coverage } = session.executorConfig;
    // A queue's workers keep their coverage to themselves.
    const tellsOwners = options.redis === undefined && !!coverage?.binaries.length;
    const replaying = { ...(corpusOnly && { watch: GUARDED }), ...(tellsOwners && { coverage }) };
    const sources = corpus ? [new CorpusSource({ folder: corpus, target, warn, secrets, ...replaying })] : [];
    if (corpus) this.carried = new CarriedFindings(new OpenFindings(corpus, target, warn, secrets));
    const shared = { session, target: targetState, budget, log };
    this.search = new Search({
      ...shared,
      samples,
      sources,
      isNewCrash: (crash) => queue.isNew(crash),
      note: (draft) => this.note(draft),
      beforeSlice: aim?.beforeSlice,
    });
    const onFinding = (filed: Filed) => this.announce(filed);
    this.triageRunner = new TriageRunner({
      ...shared,
      queue,
      findings,
      search: this.search,
      viewOf,
      knowledgeOf: (surface) => described.knowledgeOf(surface),
      onFinding,
    });
    this.reviews = new ReviewQueue(
      findings,
      budget,
      (filed) => judged(filed, findings, this.judgement).state === 'new',
    );
    for (const draft of targetState.notes) this.note(draft);
  }

  note(draft: NoteDraft): void {
    this.findings.note(draft);
  }

  /** Before the search: a crash at load, and what has become of the baseline's programs and of open findings. */
  async begin(): Promise<void> {
    const free = [...this.session.executors];
    await this.triageRunner.triageLoadCrashes(free[0]!);
    const replay: Replay = (...stored) => {
      const executor = free.pop()!;
      return this.triageRunner.replay(executor, ...stored).finally(() => free.push(executor));
    };
    await this.judgement.replay(async (...stored) => {
      const hit = await replay(...stored);
      if (hit !== 'not-run' && 'id' in hit) this.reviews.noteStored(hit.id);
      return hit;
    }, free.length);
    // A change is not to blame for what was found before it.
    if (this.session.options.since === undefined) await this.carried?.replay(replay, free.length);
    const early = this.unjudged ?? [];
    this.unjudged = undefined;
    for (const filed of early) this.announce(filed);
  }

  private announce(filed: Filed): void {
    if (this.unjudged) return void this.unjudged.push(filed);
    const finding = judged(filed, this.findings, this.judgement);
    if (this.judgement.hasCauses && finding.state === 'new') this.heldBack.add(finding.id);
    else this.inputs.emit({ type: 'finding', finding, evidence: filed.evidence });
  }

  private isAcceptable({ outcome }: Crash, entry: string | undefined): boolean {
    const { judgement, findings } = this;
    return (
      (entry !== undefined && judgement.coversEntry(entry)) ||
      (judgement.hasCauses && findings.hasAcceptedAt(outcome))
    );
  }

  private announceHeldBack(): void {
    for (const id of this.heldBack) {
      const filed = this.findings.filed.get(id)!;
      const finding = judged(filed, this.findings, this.judgement);
      this.inputs.emit({ type: 'finding', finding, evidence: filed.evidence });
    }
    this.heldBack.clear();
  }

  async work(executor: Executor): Promise<void> {
    while (!this.isStopped) {
      this.busy++;
      const keepsCardBusy = this.helpers.length > 0 && !this.helpers.includes(executor);
      const hasWorked =
        (await this.takeBack(executor)) ||
        (!keepsCardBusy && ((await this.triage(executor, false)) || (await this.review(executor, false)))) ||
        (await this.explore(executor)) ||
        (await this.triage(executor, true)) ||
        (await this.followUp(executor)) ||
        // A helper may be idle long before the search is over.
        (await this.review(executor, !this.helpers.includes(executor) || !this.isSearching));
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
  private wake(): void {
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
  handBack(spec: LaunchSpec, task: SliceTask): Promise<SliceResult> {
    return new Promise((resolve) => {
      this.handedBack.push((executor) => executor.runSlice(spec, task).then(resolve));
      this.wake();
    });
  }

  /** For the workers of a queue, which only fuzz. False when there is nothing to call. */
  async fuzzOn(executor: SliceExecutor): Promise<boolean> {
    const result = await this.search.fuzzing.run(executor);
    for (const crash of result?.crashes ?? []) this.queue.add(crash);
    this.wake();
    return result !== undefined;
  }

  private async takeBack(executor: Executor): Promise<boolean> {
    const job = this.handedBack.shift();
    await job?.(executor);
    return job !== undefined;
  }

  /** After the last executor has stopped. */
  conclude(): void {
    const { session, targetState, findings, queue } = this;
    this.announceHeldBack();
    const left = addClosingNotes(session, targetState, findings, queue.waiting);
    this.unexamined = left.filter((one) => couldFailRun(one, targetState, session.options.failOn)).length;
  }

  results(complete: boolean): Results {
    const { session, targetState, findings, environment, judgement } = this;
    return resultsOf({
      session,
      targetState,
      findings,
      timeline: this.search.fuzzing.timeline,
      environment,
      judgement,
      searchSeconds: this.budget.searchSeconds,
      complete,
      unexamined: this.unexamined,
      change: this.inputs.aim?.section(),
    });
  }

  progress(seconds: number): FuzzEvent {
    this.session.binaryWatch.check();
    const { budget } = this;
    const entries = allEntries(this.targetState).filter(({ isFuzzed }) => isFuzzed);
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
      suspects: this.queue.waiting.length,
      ...(this.judgement.replayed && { baseline: this.judgement.replayed }),
    };
  }

  private async explore(executor: Executor): Promise<boolean> {
    if (!this.budget.maySearch) return false;
    const isHelper = this.helpers.includes(executor);
    const crashes = await (isHelper ? this.search.stepBesideCard(executor) : this.search.step(executor));
    for (const crash of crashes ?? []) this.queue.add(crash);
    if (!isHelper) this.isExhausted = !crashes && this.budget.maySearch;
    return crashes !== undefined;
  }

  /** This is triage's time, since a sign of a fault has already been seen. */
  private async followUp(executor: Executor): Promise<boolean> {
    const { budget } = this;
    if (this.isSearching || !budget.mayTriage(this.reviews.owed)) return false;
    const began = runningTime();
    const crashes = await this.search.finish(executor);
    for (const crash of crashes ?? []) this.queue.add(crash);
    budget.triageMs += runningTime() - began;
    return crashes !== undefined;
  }

  private async review(executor: Executor, isSearchOver: boolean): Promise<boolean> {
    const { budget, triageRunner } = this;
    const filed = this.reviews.take(isSearchOver);
    if (!filed) return false;
    const began = runningTime();
    const isFree = this.reviews.isFree(filed);
    await triageRunner.review(executor, filed, () => isFree || budget.mayReview);
    const cost = isFree ? 0 : runningTime() - began;
    budget.reviewMs += cost;
    budget.triageMs += cost;
    if (!isSearchOver && this.reviews.waiting.length === 0) this.announceHeldBack();
    return true;
  }

  /** Unless the executor is `idle`, only while triage has not had more time than the search. */
  private async triage(executor: Executor, idle: boolean): Promise<boolean> {
    const { budget, search, triageRunner } = this;
    const dueMs = budget.searchMs * Math.max(1, HELPERS_TRIAGE_SHARE * this.helpers.length);
    const isDue = idle || budget.isCounted || budget.triageMs < dueMs + TRIAGE_LEAD_MS;
    if (!isDue || !budget.mayTriage(this.reviews.owed)) return false;
    const began = runningTime();
    const test = search.wiring.take();
    const taken = test
      ? undefined
      : this.queue.take(idle || (budget.mayExamineHang && !search.fuzzing.isSweeping));
    if (test) await triageRunner.testWiring(executor, test);
    else if (taken) await triageRunner.triage(executor, taken);
    else return false;
    budget.triageMs += runningTime() - began;
    if (taken && isHang(taken)) budget.hangMs += runningTime() - began;
    return true;
  }
}
