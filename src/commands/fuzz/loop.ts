// One run: keeps every executor busy with the search or with triage until the budgets are spent.
import type { Baseline, Judgement } from '../../triage/baseline/baseline.js';
import type { Replay } from '../../triage/baseline/items.js';
import { fails } from '../../triage/baseline/fails-run.js';
import { originOf } from '../../triage/baseline/file.js';
import { OpenFindings } from '../../search/corpus/open-findings.js';
import type { Coordinator } from '../distributed/remote-executors.js';
import type { LaunchSpec } from '../../executor/executor-config.js';
import { ExecutorClosed, type Executor } from '../../executor/executor.js';
import type { Session } from '../../executor/session.js';
import type { TaskRunner, TaskResult, Task } from '../../executor/task.js';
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
import { CrashQueue, isHang, type QueuedCrash } from '../../triage/crash-queue.js';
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

const DEADLINE_TICK_MS = 50;

export interface LoopInputs {
  baseline: Baseline;
  samples: Value[];
  aim?: Aim;
  log: Log;
  emit: (event: FuzzEvent) => void;
  /** When the run began. */
  began: number;
  /** Is done once, as soon as the search is over, while triage goes on. */
  afterSearch: (executor: Executor) => Promise<void>;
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
  private searching = 0;
  private isMeasured = false;
  private readonly provingHang = new Set<Executor>();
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
      inputs.began,
    ));
    const viewOf = (surface: Surface) => triageView(session, targetState, findings, surface);
    const queue = (this.queue = new CrashQueue(viewOf, (crash, entry) => this.isAcceptable(crash, entry)));
    const warn = (message: string) => this.note(plainNote('corpus', message));
    const { corpus, corpusOnly } = options;
    const { secrets, coverage } = session.executorConfig;
    // A queue's workers keep their coverage to themselves.
    const tellsOwners = options.redis === undefined && !!coverage?.binaries.length;
    const replaying = { ...(corpusOnly && { watch: GUARDED }), ...(tellsOwners && { coverage }) };
    if (corpus) this.carried = new CarriedFindings(new OpenFindings(corpus, target, warn, secrets));
    const shared = { session, target: targetState, budget, log };
    this.search = new Search({
      ...shared,
      samples,
      corpus:
        corpus === undefined
          ? undefined
          : new CorpusSource({ folder: corpus, target, warn, secrets, ...replaying }),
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

  /** Runs the search and triage on all executors. `freeMs` have gone to the replay of what earlier runs found. */
  async run(freeMs: number, fail: (error: unknown) => void): Promise<void> {
    const { budget, session } = this;
    budget.beginSearch(freeMs);
    const timer = setInterval(() => {
      if (budget.leftMs > 0 || this.owedHang()) return;
      this.stop();
      for (const executor of session.executors) if (!this.provingHang.has(executor)) void executor.close();
    }, DEADLINE_TICK_MS);
    const failUnlessCut = (error: unknown) => error instanceof ExecutorClosed || fail(error);
    await Promise.all(session.executors.map((executor) => this.work(executor).catch(failUnlessCut)));
    clearInterval(timer);
    // A search that ran out of programs has had no set end.
    if (!this.isMeasured && !this.isStopped) await this.inputs.afterSearch(session.executors[0]!);
  }

  private async work(executor: Executor): Promise<void> {
    while (!this.isStopped) {
      this.busy++;
      const keepsCardBusy = this.helpers.length > 0 && !this.helpers.includes(executor);
      const hasWorked =
        (await this.takeBack(executor)) ||
        (await this.measure(executor)) ||
        (!keepsCardBusy && ((await this.triage(executor, false)) || (await this.review(executor, false)))) ||
        (await this.explore(executor)) ||
        (await this.triage(executor, true)) ||
        (await this.followUp(executor)) ||
        // A helper may be idle long before the search is over.
        (await this.review(executor, !this.helpers.includes(executor) || !this.isSearching)) ||
        (await this.proveOwedHang(executor));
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

  /** Has the next free executor run a task that the workers could not. */
  handBack(spec: LaunchSpec, task: Task): Promise<TaskResult> {
    return new Promise((resolve) => {
      this.handedBack.push((executor) => executor.runTask(spec, task).then(resolve));
      this.wake();
    });
  }

  /** For the workers of a queue, which only fuzz. False when there is nothing to call. */
  async fuzzOn(executor: TaskRunner): Promise<boolean> {
    const crashes = await this.search.fuzzOn(executor);
    for (const crash of crashes ?? []) this.queue.add(crash);
    this.wake();
    return crashes !== undefined;
  }

  private async takeBack(executor: Executor): Promise<boolean> {
    const job = this.handedBack.shift();
    await job?.(executor);
    return job !== undefined;
  }

  /** After the last executor has stopped. */
  async conclude(): Promise<void> {
    const { session, targetState, findings, queue } = this;
    this.search.logEarnings();
    this.announceHeldBack();
    const left = await addClosingNotes(session, targetState, findings, [...queue.running, ...queue.waiting]);
    // A further call that was stopped in an entry is most often only slow, like its first.
    this.unexamined = left.filter((one) => !one.crash.outcome.exit.limit && this.couldFailRun(one)).length;
  }

  /** A place in common with an accepted finding does not show that the baseline covers it. */
  private couldFailRun(one: QueuedCrash): boolean {
    const isCovered = one.entry !== undefined && this.judgement.coversEntry(one.entry);
    return !isCovered && couldFailRun(one, this.targetState, this.session.options.failOn);
  }

  /** A run may not pass until the first stopped call of each entry has been examined, however late that is. */
  private owedHang(): QueuedCrash | undefined {
    const { findings, judgement, session } = this;
    const hang = this.queue.firstHangs.find((one) => this.couldFailRun(one));
    const isFailing = (filed: Filed) => fails(judged(filed, findings, judgement), session.options.failOn);
    return hang && ![...findings.filed.values()].some(isFailing) ? hang : undefined;
  }

  results(complete: boolean): Results {
    const { session, targetState, findings, environment, judgement } = this;
    return resultsOf({
      session,
      targetState,
      findings,
      timeline: this.search.timeline,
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
    this.searching++;
    const crashes = await (isHelper ? this.search.stepBesideCard(executor) : this.search.step(executor));
    this.searching--;
    for (const crash of crashes ?? []) this.queue.add(crash);
    if (!isHelper) this.isExhausted = !crashes && this.budget.maySearch;
    return crashes !== undefined;
  }

  private async measure(executor: Executor): Promise<boolean> {
    if (this.isMeasured || this.budget.maySearch || this.searching > 0) return false;
    this.isMeasured = true;
    await this.inputs.afterSearch(executor);
    return true;
  }

  private get mayTriage(): boolean {
    return this.budget.triageMsFor(1, this.reviews.owed) > 0;
  }

  /** This is triage's time, since a sign of a fault has already been seen. */
  private async followUp(executor: Executor): Promise<boolean> {
    const { budget } = this;
    if (this.isSearching || !this.mayTriage) return false;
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
    const review = () => triageRunner.review(executor, filed, () => isFree || budget.mayReview);
    await (isFree ? budget.forFree(review) : review());
    const cost = isFree ? 0 : runningTime() - began;
    budget.triageMs += cost;
    if (!isSearchOver && this.reviews.waiting.length === 0) this.announceHeldBack();
    return true;
  }

  private async proveOwedHang(executor: Executor): Promise<boolean> {
    const hang = this.isSearching ? undefined : this.owedHang();
    if (!hang) return false;
    await this.examine(executor, this.queue.takeOut(hang));
    return true;
  }

  private async examine(executor: Executor, taken: QueuedCrash): Promise<void> {
    if (isHang(taken)) this.provingHang.add(executor);
    await this.triageRunner.triage(executor, taken);
    this.provingHang.delete(executor);
  }

  /** Unless the executor is `idle`, only while triage is behind its share. */
  private async triage(executor: Executor, idle: boolean): Promise<boolean> {
    const { budget, search, triageRunner } = this;
    if (!(idle || budget.isTriageBehind) || !this.mayTriage) return false;
    const began = runningTime();
    const test = search.wiring.take();
    const withHangs =
      budget.hasTimeForHang &&
      (idle || (budget.isHangBehind && !search.isSweeping && this.provingHang.size === 0));
    // When time is short, the search gives it up only for a new cause.
    const withKnownCauses = idle || !budget.hasDeadline || !triageRunner.isHurried;
    const taken = test ? undefined : this.queue.take(withHangs, withKnownCauses);
    if (test) await triageRunner.testWiring(executor, test);
    else if (taken) await this.examine(executor, taken);
    else return false;
    budget.triageMs += runningTime() - began;
    if (taken && isHang(taken)) budget.hangMs += runningTime() - began;
    return true;
  }
}
