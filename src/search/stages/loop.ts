import type { Task, TaskRunner } from '../../executor/task.js';
import { History } from '../../mutate/history.js';
import { entryNamesOfLoop, type Lane, type Loop } from '../../mutate/loop.js';
import { withPrologue } from '../../mutate/slice.js';
import { crashOf, type Outcome } from '../../protocol/outcome.js';
import { isCloser } from '../../target/entry-roles.js';
import type { EntryState } from '../entry-state.js';
import { learnFromLoop } from '../learn-from-loop.js';
import type { Candidate } from '../priors.js';
import { siblingGroupOf } from '../seeds/siblings.js';
import { BOLD_EVERY } from '../slicer.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import type { Engine } from './slices.js';
import type { Stage, StageContext, StageResult } from './stage.js';
import { crashIn } from './tasks.js';

/** The heap's guards are dear, so where steps are cheap they get only this share of the time. */
const HEAP_GUARDED_SHARE = { usual: 0.15, onCard: 0.02 };
/** Each death makes a lane so many times more careful. */
const CARE = 4;

/** It would keep destroying the objects of others. */
const goesAlone = ({ loopDeaths, needsFreshChild }: EntryState) => loopDeaths > 1.5 || needsFreshChild;

const hasTemplates = ({ state }: Candidate) => state.isFuzzed && state.seeds.hasTemplates;

interface Planned {
  candidate: Candidate;
  lane: Lane;
}

/** The main stage: has a child change the known calls of many entries, step by step, on objects that they share. */
export class LoopStage implements Stage {
  readonly name = 'loop';
  readonly prior = TUNING.loop;
  readonly seeksBlocks = true;
  /** Where loops die early, planning long ones is in vain. */
  private lifeMs: number = TUNING.jobMs;
  /** One guarded turn may outlast the share of several jobs. */
  private guardedLeadMs = 0;

  constructor(
    private readonly context: StageContext,
    private readonly engine: Engine,
  ) {}

  private get heapShare(): number {
    return HEAP_GUARDED_SHARE[this.context.session.executorConfig.cuda?.gpu ? 'onCard' : 'usual'];
  }

  async run(runner: TaskRunner): Promise<StageResult | undefined> {
    const { budget, log, isNewCrash } = this.context;
    const { entries, tasks, earnings } = this.engine;
    const planned = tasks.canCall ? this.choose() : [];
    if (planned.length === 0) return undefined;
    const { surface } = planned[0]!.candidate;
    const candidates = planned.map(({ candidate }) => candidate);
    const task = this.plan(surface, planned);
    const { loop } = task.job;
    const ends = planned.map(({ candidate, lane }) => entries.lanes.begin(candidate, lane.milliseconds));
    const done = await tasks.run(runner, surface, task);
    const { outcome, calls, blocks } = done;
    const { run } = outcome;

    const history = new History(loop, run.loop?.turns ?? new Uint32Array());
    const news = learnFromLoop(this.engine, candidates, loop, outcome, history);
    const last = history.turnAt(run.index)?.lane ?? 0;
    const crash = crashIn(surface, task, done, history.programAt(run.index).program);
    const told = () => history.leadingUpTo(run.index).map((program) => withPrologue(loop.prologue, program));
    const crashes = crash ? [{ ...crash, focus: candidates[last]!.state.entry.name, history: told }] : [];
    const isNew = crashes.some(isNewCrash);
    const cost = budget.costOf(outcome, calls * (loop.callMs ?? 0));
    earnings.noteJob(run, cost, isNew, (index) => history.programAt(index));

    const gained = new Map(done.gains);
    const turnsMs = history.durations(Math.min(cost, run.loop?.milliseconds ?? 0));
    const costs = costsOfLanes(planned.length, history, turnsMs, outcome, cost);
    for (const [at, { heap }] of history.turns.entries())
      this.guardedLeadMs += (heap - this.heapShare) * turnsMs[at]!;
    let gain = 0;
    for (const [number, { state }] of candidates.entries()) {
      const hasDied = !!crash && number === last;
      const own =
        (gained.get(state.entry.name)?.blocks ?? 0) +
        TUNING.newsBlocks * Number(news.has(state)) +
        TUNING.crashBlocks * Number(hasDied && isNew);
      if (costs[number]! > 0)
        state.loopDeaths = hasDied ? state.loopDeaths + 1 : state.loopDeaths * TUNING.fading;
      state.spent += costs[number]!;
      ends[number]!(costs[number]!, own);
      gain += own;
    }
    const crashed = crashOf(outcome);
    if (planned.length > 1)
      this.lifeMs = crashed
        ? Math.max(2 * TUNING.sliceMs, this.lifeMs / 2)
        : Math.min(TUNING.jobMs, this.lifeMs * 2);
    log.debug(
      {
        entry: candidates[last]!.state.entry.name,
        lanes: planned.length,
        turns: history.turns.length,
        calls,
        ms: Math.round(run.milliseconds),
        died: crashed?.diagnosis.kind ?? false,
        blocks,
        worker: done.isRemote,
      },
      'loop',
    );
    return { cost, gain, crashes };
  }

  /** Those that are owed most, and by preference of one class, since these have objects in common. */
  private choose(): Planned[] {
    const { budget, random } = this.context;
    const { entries, slicer } = this.engine;
    // By count a job is shorter, or a short run would have only one.
    const jobMs = Math.min(budget.jobMs, this.lifeMs, Math.max(TUNING.sliceMs, budget.timeMs / 16));
    const due = entries.lanes.due(hasTemplates, jobMs, TUNING.laneMs);
    const [first] = due[0] ?? [];
    if (!first) return [];
    const group = siblingGroupOf(first.state.entry);
    const isOther = ([{ state }]: [Candidate, number]) => Number(siblingGroupOf(state.entry) !== group);
    // One limit holds for all calls of a job, and a stall costs all of it.
    const isLike = ({ surface, state }: Candidate) =>
      surface === first.surface &&
      !goesAlone(state) &&
      budget.callLimitFor(state) === budget.callLimitFor(first.state);
    const company = goesAlone(first.state) ? due.slice(0, 1) : due.filter(([one]) => isLike(one));
    const planned: Planned[] = [];
    let leftMs = jobMs;
    for (const [candidate, milliseconds] of company.sort((one, other) => isOther(one) - isOther(other))) {
      if (leftMs <= 0 || planned.length >= TUNING.lanes) break;
      const { state } = candidate;
      const brief = slicer.templatesOf(candidate);
      if (brief.seeds.length === 0) {
        entries.lanes.begin(candidate, 0)(TUNING.laneMs);
        continue;
      }
      leftMs -= milliseconds;
      const deaths = state.loopDeaths + Number(state.slicesSinceCrash < Infinity);
      const care =
        state.stalls === 0 && random.chance(1 / BOLD_EVERY)
          ? { avoid: [], boldness: 1 }
          : { boldness: CARE ** -deaths };
      const lane = { ...brief, ...care, milliseconds, closes: isCloser(state.entry.name) };
      planned.push({ candidate, lane });
    }
    return planned;
  }

  private plan(surface: SurfaceState, planned: Planned[]): Task & { job: { type: 'loop' } } {
    const { session, budget, random } = this.context;
    const { checks, probe, cuda } = session.executorConfig;
    const { stepMs } = budget;
    const lanes = planned.map(({ lane }) => lane);
    const states = planned.map(({ candidate }) => candidate.state);
    const milliseconds = lanes.reduce((sum, lane) => sum + lane.milliseconds, 0);
    const guards = (part: string) => checks.some(({ guard }) => guard === part);
    const prologue = surface.cudaPrologue.steps;
    const loop: Loop = {
      seed: random.next(),
      // A lane's last turn may make many calls to come by its objects.
      calls: budget.promise(milliseconds / (stepMs ?? 1) + TUNING.firstPrograms),
      callMs: stepMs,
      ...(prologue && { prologue }),
      guardsBytes: guards('bytes'),
      heapShare: guards('heap')
        ? Math.max(this.guardedLeadMs > 0 ? 0 : this.heapShare, (stepMs ?? 0) / TUNING.callMs)
        : 0,
      // Without the probe each call is noted in a file, and without CUPTI what reaches CUDA is asked after each.
      bursts: probe !== undefined && (!cuda || cuda.gpu?.cupti !== undefined),
      constants: [...surface.constants].filter((one): one is [string, number] => typeof one[1] === 'number'),
      lanes,
    };
    return {
      surface: surface.name,
      job: { type: 'loop', loop, names: entryNamesOfLoop(loop) },
      callMs: budget.callLimitFor(states[0]!),
      // On a GPU another child costs more than the objects do.
      reuse: !states[0]!.needsFreshChild && (!goesAlone(states[0]!) || !!cuda?.gpu),
    };
  }
}

/** What the turns leave of the job's cost is the last lane's if that has died, and else is shared by all. */
function costsOfLanes(
  lanes: number,
  { turns }: History,
  turnsMs: number[],
  outcome: Outcome,
  cost: number,
): number[] {
  const costs = Array<number>(lanes).fill(0);
  for (const [at, { lane }] of turns.entries()) costs[lane]! += turnsMs[at]!;
  const restMs = Math.max(0, cost - costs.reduce((sum, one) => sum + one));
  if (!crashOf(outcome))
    return costs.map((one) => (one > 0 || turns.length === 0 ? one + restMs / lanes : 0));
  const last = turns.at(-1)?.lane ?? 0;
  return costs.with(last, costs[last]! + Math.max(restMs, TUNING.startMs));
}
