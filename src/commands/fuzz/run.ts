// One run: joins the search, triage and the baseline, and tells what they have found.
import type { Baseline, Judgement } from '../../triage/baseline/baseline.js';
import type { Replay } from '../../triage/baseline/items.js';
import { fails } from '../../triage/baseline/fails-run.js';
import { originOf } from '../../triage/baseline/file.js';
import { OpenFindings } from '../../search/corpus/open-findings.js';
import type { Executor } from '../../executor/executor.js';
import type { Session } from '../../executor/session.js';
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
import { projectFolder } from '../../target/manifest.js';
import { CrashQueue, type QueuedCrash } from '../../triage/crash-queue.js';
import { describeTarget } from '../describe-target.js';
import type { FuzzEvent } from '../events.js';
import type { Aim } from './aim-at-change.js';
import { CarriedFindings } from './carry-findings.js';
import { addClosingNotes, couldFailRun } from './closing-notes.js';
import { Dispatcher } from './dispatcher.js';
import { environmentOf } from './environment.js';
import { judged, resultsOf } from './results.js';
import { ReviewQueue } from './review-queue.js';
import { TriageRunner } from './triage-runner.js';
import { describedTarget, triageView } from './views.js';

export interface RunInputs {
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

export class FuzzRun {
  readonly dispatcher: Dispatcher;
  readonly findings: Findings;
  readonly search: Search;
  readonly carried: CarriedFindings | undefined;
  private readonly budget: Budget;
  private readonly queue: CrashQueue;
  private readonly triageRunner: TriageRunner;
  private readonly environment: Environment;
  private readonly judgement: Judgement;
  /** Findings from before the search, whose state is known only once the baseline has been replayed. */
  private unjudged: Filed[] | undefined = [];
  private readonly reviews: ReviewQueue;
  /** The ids of new findings that may yet turn out to be symptoms of an accepted cause. */
  private readonly heldBack = new Set<string>();
  private unexamined = 0;

  constructor(
    private readonly session: Session,
    private readonly targetState: TargetState,
    private readonly inputs: RunInputs,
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
    const helpers = session.executorConfig.cuda?.hasHelpers ? executors.slice(1) : [];
    const budget = (this.budget = new Budget(
      options,
      executors.length - helpers.length,
      helpers.length,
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
    this.dispatcher = new Dispatcher({
      executors,
      helpers,
      budget,
      queue,
      search: this.search,
      triageRunner: this.triageRunner,
      reviews: this.reviews,
      afterSearch: inputs.afterSearch,
      afterReviews: () => this.announceHeldBack(),
      owedHang: () => this.owedHang(),
      note: (draft) => this.note(draft),
    });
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
}
