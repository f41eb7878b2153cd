// Keeps every executor busy with the search or with triage until the budgets are spent.
import type { LaunchSpec } from '../../executor/executor-config.js';
import { ExecutorClosed, type Executor } from '../../executor/executor.js';
import type { Task, TaskResult, TaskRunner } from '../../executor/task.js';
import type { Budget } from '../../search/budget.js';
import type { Search } from '../../search/search.js';
import { runningTime } from '../../support/running-time.js';
import { isHang, type CrashQueue, type QueuedCrash } from '../../triage/crash-queue.js';
import type { Coordinator } from '../distributed/remote-executors.js';
import type { ReviewQueue } from './review-queue.js';
import type { TriageRunner } from './triage-runner.js';

const DEADLINE_TICK_MS = 50;

interface Parts {
  executors: Executor[];
  /** On a GPU, the executors that do all but the search on the card. */
  helpers: Executor[];
  budget: Budget;
  queue: CrashQueue;
  search: Search;
  triageRunner: TriageRunner;
  reviews: ReviewQueue;
  afterSearch: (executor: Executor) => Promise<void>;
  /** After a round of reviews in the middle of the search. */
  afterReviews: () => void;
  /** A stopped call that must be examined before the run may end. */
  owedHang: () => QueuedCrash | undefined;
  note: Coordinator['note'];
}

export class Dispatcher implements Coordinator {
  private readonly handedBack: ((executor: Executor) => Promise<void>)[] = [];
  private isExhausted = false;
  private isStopped = false;
  private busy = 0;
  private searching = 0;
  private isMeasured = false;
  private readonly provingHang = new Set<Executor>();
  private sleepers: (() => void)[] = [];

  readonly note: Coordinator['note'];

  constructor(private readonly parts: Parts) {
    this.note = parts.note;
  }

  /** Runs the search and triage on all executors. `freeMs` have gone to the replay of what earlier runs found. */
  async run(freeMs: number, fail: (error: unknown) => void): Promise<void> {
    const { budget, executors } = this.parts;
    budget.beginSearch(freeMs);
    const timer = setInterval(() => {
      if (budget.leftMs > 0 || this.parts.owedHang()) return;
      this.stop();
      for (const executor of executors) if (!this.provingHang.has(executor)) void executor.close();
    }, DEADLINE_TICK_MS);
    const failUnlessCut = (error: unknown) => error instanceof ExecutorClosed || fail(error);
    await Promise.all(executors.map((executor) => this.work(executor).catch(failUnlessCut)));
    clearInterval(timer);
    // A search that ran out of programs has had no set end.
    if (!this.isMeasured && !this.isStopped) await this.parts.afterSearch(executors[0]!);
  }

  private async work(executor: Executor): Promise<void> {
    while (!this.isStopped) {
      this.busy++;
      const keepsCardBusy = this.parts.helpers.length > 0 && !this.parts.helpers.includes(executor);
      const hasWorked =
        (await this.takeBack(executor)) ||
        (await this.measure(executor)) ||
        (!keepsCardBusy && ((await this.triage(executor, false)) || (await this.review(executor, false)))) ||
        (await this.explore(executor)) ||
        // Crashes that wait are reported even if time runs out, and a mere sign of a fault would be lost.
        (this.parts.search.hasSuspects && (await this.followUp(executor))) ||
        (await this.triage(executor, true)) ||
        (await this.followUp(executor)) ||
        // A helper may be idle long before the search is over.
        (await this.review(executor, !this.parts.helpers.includes(executor) || !this.isSearching)) ||
        (await this.proveOwedHang(executor));
      this.busy--;
      if (hasWorked || this.busy === 0) this.wake();
      if (hasWorked) continue;
      if (this.busy === 0) return;
      await new Promise<void>((wake) => this.sleepers.push(wake));
    }
  }

  get isSearching(): boolean {
    return this.parts.budget.maySearch && !this.isExhausted && !this.isStopped;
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
    const crashes = await this.parts.search.fuzzOn(executor);
    for (const crash of crashes ?? []) this.parts.queue.add(crash);
    this.wake();
    return crashes !== undefined;
  }

  private async takeBack(executor: Executor): Promise<boolean> {
    const job = this.handedBack.shift();
    await job?.(executor);
    return job !== undefined;
  }

  private async explore(executor: Executor): Promise<boolean> {
    if (!this.parts.budget.maySearch) return false;
    const isHelper = this.parts.helpers.includes(executor);
    this.searching++;
    const crashes = await (isHelper
      ? this.parts.search.stepBesideCard(executor)
      : this.parts.search.step(executor));
    this.searching--;
    for (const crash of crashes ?? []) this.parts.queue.add(crash);
    if (!isHelper) this.isExhausted = !crashes && this.parts.budget.maySearch;
    return crashes !== undefined;
  }

  private async measure(executor: Executor): Promise<boolean> {
    if (this.isMeasured || this.parts.budget.maySearch || this.searching > 0) return false;
    this.isMeasured = true;
    await this.parts.afterSearch(executor);
    return true;
  }

  private get mayTriage(): boolean {
    return this.parts.budget.triageMsFor(1, this.parts.reviews.owed) > 0;
  }

  /** This is triage's time, since a sign of a fault has already been seen. */
  private async followUp(executor: Executor): Promise<boolean> {
    const { budget } = this.parts;
    if (this.isSearching || !this.mayTriage) return false;
    const began = runningTime();
    const crashes = await this.parts.search.finish(executor);
    for (const crash of crashes ?? []) this.parts.queue.add(crash);
    budget.triageMs += runningTime() - began;
    return crashes !== undefined;
  }

  private async review(executor: Executor, isSearchOver: boolean): Promise<boolean> {
    const { budget, triageRunner } = this.parts;
    const filed = this.parts.reviews.take(isSearchOver);
    if (!filed) return false;
    const began = runningTime();
    const isFree = this.parts.reviews.isFree(filed);
    const review = () => triageRunner.review(executor, filed, () => isFree || budget.mayReview);
    await (isFree ? budget.forFree(review) : review());
    const cost = isFree ? 0 : runningTime() - began;
    budget.triageMs += cost;
    if (!isSearchOver && this.parts.reviews.waiting.length === 0) this.parts.afterReviews();
    return true;
  }

  private async proveOwedHang(executor: Executor): Promise<boolean> {
    const hang = this.isSearching ? undefined : this.parts.owedHang();
    if (!hang) return false;
    await this.examine(executor, this.parts.queue.takeOut(hang));
    return true;
  }

  private async examine(executor: Executor, taken: QueuedCrash): Promise<void> {
    if (isHang(taken)) this.provingHang.add(executor);
    await this.parts.triageRunner.triage(executor, taken);
    this.provingHang.delete(executor);
  }

  /** Unless the executor is `idle`, only while triage is behind its share. */
  private async triage(executor: Executor, idle: boolean): Promise<boolean> {
    const { budget, search, triageRunner } = this.parts;
    if (!(idle || budget.isTriageBehind) || !this.mayTriage) return false;
    const began = runningTime();
    const test = search.wiring.take();
    // When time is short, the search gives it up only for a new cause, and for no hang.
    const withKnownCauses = idle || !budget.hasDeadline || !triageRunner.isHurried;
    const withHangs =
      budget.hasTimeForHang &&
      (idle || (withKnownCauses && budget.isHangBehind && !search.isSweeping && this.provingHang.size === 0));
    const taken = test ? undefined : this.parts.queue.take(withHangs, withKnownCauses);
    if (test) await triageRunner.testWiring(executor, test);
    else if (taken) await this.examine(executor, taken);
    else return false;
    budget.triageMs += runningTime() - began;
    if (taken && isHang(taken)) budget.hangMs += runningTime() - began;
    return true;
  }
}
