// Turns a confirmed fault into a finding and its evidence.
import { basename } from 'node:path';
import type { ActiveChecks } from '../../detect/checks/check.js';
import { guardsOf, withoutIdleGuards } from '../../detect/checks/needs.js';
import type { CrashContext } from '../../detect/crash/crash-context.js';
import { nativeOf } from '../../detect/crash/fault-id.js';
import { outcomeOf } from '../../detect/crash/outcome-of.js';
import { isCaught } from '../../detect/crash/recognisers/signals.js';
import type { Entry } from '../../program/entry.js';
import { RECORD_VERSION } from '../../program/finding-record.js';
import { callsOf, type ModuleSet, type Surface } from '../../program/program.js';
import { printExcerpt, printScript } from '../../program/script.js';
import { crashOf, type CrashOutcome } from '../../protocol/outcome.js';
import { blamedFrame, describeFrame } from '../../report/frames.js';
import type { Clues, Finding, Frame } from '../../report/report.js';
import { openSources, type Sources } from '../../report/sources.js';
import { createSymbolizer } from '../../report/symbolize/symbolizer.js';
import { shortHash } from '../../support/short-hash.js';
import { isPrivate } from '../../target/entry-names.js';
import { projectFolder } from '../../target/manifest.js';
import type { Knowledge } from '../experiments/knowledge.js';
import { eventsOf, positionsAsked } from '../experiments/questions.js';
import type { Review } from '../review.js';
import { runsToBeSure, type Fault } from '../verdict.js';
import { cluesOf } from './clues/clues.js';
import { CodePlaces } from './clues/code-places.js';
import { conditionOf } from './conditions.js';
import { explain } from './explain.js';
import type { Facts } from './facts.js';
import type { Filed } from './filed.js';
import { observationsOf } from './observations.js';
import { statementOf } from './statement.js';
import { useOf } from './use.js';

/** What findings need to know of the target and the run. */
export interface DescribedTarget {
  path: string;
  binaries: string[];
  /** The SHA-256 of each. */
  hashes: string[];
  knowledgeOf(surface: Surface): Knowledge;
  context: CrashContext;
  active: ActiveChecks;
  hasPublicSurface: boolean;
  /** The binaries' own exports. */
  nativeNames: string[];
  /** `natives` are the binary's functions that the entry has been seen to run. */
  entryOf(surface: Surface, name: string): { entry: Entry; natives: ReadonlySet<string> } | undefined;
}

export class Describer {
  private readonly symbolizer = createSymbolizer();
  private readonly code: CodePlaces;
  private readonly sources: Sources;

  constructor(private readonly target: DescribedTarget) {
    this.sources = openSources(target.path);
    this.code = new CodePlaces(this.symbolizer, target.context.isTarget, this.sources);
  }

  async describe(id: string, first: Fault, moduleSet: ModuleSet, review?: Review): Promise<Filed> {
    const fault = review?.fault ?? first;
    const { outcome, confirmed } = fault;
    const entry = review?.culprit ?? fault.entry;
    const program = withoutIdleGuards(fault.program, this.target.active);
    const { diagnosis, exit } = outcome;
    const { context } = this.target;
    const { site } = first.outcome.diagnosis;
    const guard = guardsOf(program).at(-1)?.name;
    const detector =
      program.watch?.device ?? exit.record?.facts?.detector ?? context.processDetector ?? guard ?? 'probe';
    const nativeFunction = this.nativeFunctionOf(fault, moduleSet);
    const knowledge = this.target.knowledgeOf(moduleSet.surface);
    const basis = review?.basis ?? { program, outcome: this.asItStruck(fault) };
    const proof = review?.proof ?? first.proof;
    const facts: Facts = {
      ...basis,
      ...(await this.stacksOf(basis.outcome)),
      review,
      proof,
      binary: this.binaryOf(basis.outcome),
      isTarget: context.isTarget,
      knowledge,
      native: (review && nativeOf(basis.outcome)) ?? nativeFunction ?? entry,
    };
    const { frames, stacks } = await this.stacksOf(outcome);
    const observed = observationsOf(facts);
    const clues = { ...(await cluesOf(facts, this.code)), ...this.caughtIn(facts) };
    const condition = conditionOf(program, knowledge);
    const reach = this.reachOf(fault, moduleSet);
    const finding: Finding = {
      id,
      function: entry,
      ...(entry !== fault.entry && { metIn: fault.entry }),
      surface: moduleSet.surface,
      nativeFunction,
      kind: diagnosis.kind,
      phase: exit.phase,
      group: clues.keys[0] ?? clues.places[0] ?? id,
      reach,
      use: reach === 'native-only' ? 'internal' : useOf({ program, outcome }, proof, knowledge),
      state: 'new',
      message: diagnosis.message,
      explanation: explain(facts),
      ...(proof && { label: proof.label }),
      ...(first.refused && { refused: first.refused }),
      ...(condition && { condition }),
      ...(observed.length > 0 && { observed }),
      ...(exit.record?.access && { access: exit.record.access }),
      ...(diagnosis.nearNull !== undefined && { nearNull: diagnosis.nearNull }),
      ...(program.watch && !confirmed.plainNode && { detector }),
      frames,
      ...(stacks.length > 0 && { stacks }),
      repro: `findings/${id}/repro.cjs`,
      confirmed,
      clues,
      statement: statementOf(frames, this.sources),
    };
    const { surface, modules, root, config } = moduleSet;
    const runs = runsToBeSure(fault);
    const asked = [...new Set(positionsAsked(eventsOf(fault)))];
    const record = {
      formatVersion: RECORD_VERSION,
      id,
      function: entry,
      kind: finding.kind,
      site,
      target: this.target.path,
      binaries: this.target.hashes,
      root,
      folder: projectFolder(root),
      surface,
      modules,
      config,
      program,
      timeoutMs: fault.callMs,
      runs,
      ...(asked.length > 0 && { asked }),
    } as const;
    return {
      finding,
      fault: first,
      moduleSet,
      isReviewed: review !== undefined,
      evidence: {
        script: printScript(program, moduleSet),
        excerpt: printExcerpt(program),
        output: exit.output,
        record,
      },
    };
  }

  close(): void {
    this.symbolizer.close();
  }

  private caughtIn({ outcome: { exit, diagnosis }, frames }: Facts): Pick<Clues, 'caught'> {
    if (!isCaught(exit.record)) return {};
    const place = statementOf(frames, this.sources) ?? blamedFrame(frames)?.function ?? '';
    return { caught: shortHash(diagnosis.kind, place) };
  }

  private reachOf({ program }: Fault, { surface }: ModuleSet): Finding['reach'] {
    if (surface === 'public')
      return callsOf(program).some(({ entry }) => isPrivate(entry)) ? 'unknown' : 'public';
    return this.target.hasPublicSurface ? 'native-only' : 'unknown';
  }

  /** Node-API gives a function's own name, without its namespace. */
  private nativeFunctionOf({ outcome, entry }: Fault, { surface }: ModuleSet): string | null {
    const state = this.target.entryOf(surface, entry);
    // A smashed stack may leave no record.
    const [only, other] = outcome.exit.record ? [] : (state?.natives ?? []);
    const name = nativeOf(outcome) ?? (other === undefined ? only : undefined);
    if (state?.entry.native && (surface === 'native' || name === undefined)) return entry;
    const { nativeNames } = this.target;
    if (name === undefined || nativeNames.includes(name)) return name ?? null;
    return nativeNames.find((other) => other.endsWith(`.${name}`)) ?? name;
  }

  /** A fault of a misuse bears the name of that, in place of its site. */
  private asItStruck({ program, outcome }: Fault): CrashOutcome {
    return (program.misuse && crashOf(outcomeOf(outcome.run, this.target.context))) ?? outcome;
  }

  /** The outermost frame lies in the addon itself, where the inner ones may lie in its libraries. */
  private binaryOf({ exit }: CrashOutcome): string {
    const { context, binaries } = this.target;
    return (
      exit.record?.frames.findLast(({ module }) => context.isTarget(module))?.module ?? binaries[0] ?? ''
    );
  }

  /** What the process printed, and then its stack. */
  async outputWithStack(outcome: CrashOutcome): Promise<string> {
    const frames = await this.framesOf(outcome, this.target.context);
    return [outcome.exit.output.trimEnd(), ...frames.map((frame) => `at ${describeFrame(frame)}`), '']
      .join('\n')
      .trimStart();
  }

  private async stacksOf(outcome: CrashOutcome): Promise<Pick<Facts, 'frames' | 'stacks'>> {
    const stacks = await Promise.all(
      Object.entries(outcome.exit.record?.stacks ?? {}).map(async ([title, frames]) => ({
        title,
        frames: await this.symbolizer.frames(frames),
      })),
    );
    return { frames: await this.framesOf(outcome, this.target.context), stacks };
  }

  private async framesOf(
    { exit: { record }, diagnosis }: CrashOutcome,
    { isTarget }: CrashContext,
  ): Promise<Frame[]> {
    const stacks = [record?.frames ?? [], ...Object.values(record?.stacks ?? {})];
    // A verdict's own stack is only the probe's.
    const isVerdict =
      record?.facts?.detector !== undefined && record.signal === 'SIGABRT' && diagnosis.kind !== 'hang';
    const raw = isVerdict
      ? (stacks.find((frames) => frames.some(({ module }) => isTarget(module))) ?? [])
      : stacks[0]!;
    const frames = await this.symbolizer.frames(raw);
    if (!diagnosis.devicePlace) return frames;
    const { kernel, file = null, line = null } = diagnosis.devicePlace;
    return [
      { module: basename(this.target.binaries[0] ?? ''), offset: 0, function: kernel, file, line },
      ...frames,
    ];
  }
}
