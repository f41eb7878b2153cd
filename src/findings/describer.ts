// Turns a confirmed fault into a finding and its evidence.
import { basename } from 'node:path';
import { RECORD_VERSION } from '../program/finding-record.js';
import { callsOf, type ModuleSet } from '../program/program.js';
import { printExcerpt, printScript } from '../program/script.js';
import type { Evidence, Finding, Frame } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { bindingStyleOf } from '../target/binding-style.js';
import { isPrivate } from '../target/entry-names.js';
import type { CrashOutcome, CrashContext } from '../crash/outcome-of.js';
import { explain } from './explain.js';
import { createSymbolizer } from '../symbolize/symbolizer.js';
import type { Fault } from '../triage/verdict.js';
import { withoutIdleGuards } from '../checks/needs.js';
import type { TargetState } from '../search/target-state.js';
import { faultId, nativeOf } from '../crash/fault-id.js';
import type { Session } from '../executor/session.js';

export interface Filed {
  finding: Finding;
  evidence: Evidence;
  site: string;
  /** The fault's own, where its group may be that of a habit. */
  cause: string;
}

const DETECTORS: Record<string, string> = {
  arguments: 'guarded-arguments',
  heap: 'guarded-heap',
  leak: 'leaks',
};

export class Describer {
  private readonly symbolizer = createSymbolizer();

  constructor(
    private readonly session: Session,
    private readonly targetState: TargetState,
  ) {}

  async describe(fault: Fault, context: CrashContext): Promise<Filed> {
    const { outcome, entry, confirmed } = fault;
    const program = withoutIdleGuards(fault.program, this.session);
    const { diagnosis, exit } = outcome;
    const { moduleSet } = context.spec;
    const id = faultId(outcome, entry, context.isTarget);
    const explanation = this.explanationOf(fault, context);
    // A fault's own cause may be no more than its place. A habit that is behind it says more.
    const cause = explanation?.habit ?? diagnosis.cause;
    const guard = program.watch?.heap ? 'heap' : program.watch?.bytes && 'arguments';
    const detector =
      program.watch?.device ?? exit.record?.facts?.detector ?? context.standing ?? guard ?? 'probe';
    const stacks = await Promise.all(
      Object.entries(exit.record?.stacks ?? {}).map(async ([title, frames]) => ({
        title,
        frames: await this.symbolizer.frames(frames),
      })),
    );
    const finding: Finding = {
      id,
      function: entry,
      surface: moduleSet.surface,
      nativeFunction: this.nativeFunctionOf(fault, moduleSet),
      kind: diagnosis.kind,
      phase: exit.phase,
      group: shortHash(diagnosis.kind === 'hang' ? id : cause),
      reach: this.reachOf(fault, moduleSet),
      state: 'new',
      message: diagnosis.message,
      explanation: explanation ? { cause: explanation.cause, mend: explanation.fix } : null,
      ...(exit.record?.access && { access: exit.record.access }),
      ...(program.watch && !confirmed.plainNode && { detector: DETECTORS[detector] ?? detector }),
      frames: await this.framesOf(outcome, context),
      ...(stacks.length > 0 && { stacks }),
      repro: `findings/${id}/repro.cjs`,
      confirmed,
    };
    const { surface, modules, root, config } = moduleSet;
    const runs = confirmed.hits < confirmed.runs || exit.phase === 'async' ? 10 : 2;
    const record = {
      formatVersion: RECORD_VERSION,
      id,
      function: entry,
      kind: finding.kind,
      site: diagnosis.site,
      target: this.session.target.path,
      root,
      surface,
      modules,
      config,
      program,
      timeoutMs: fault.callMs,
      runs,
    } as const;
    return {
      finding,
      site: diagnosis.site,
      cause: diagnosis.cause,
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

  private reachOf({ program }: Fault, { surface }: ModuleSet): Finding['reach'] {
    if (surface === 'public')
      return callsOf(program).some(({ entry }) => isPrivate(entry)) ? 'unknown' : 'public';
    return this.targetState.surfaces.some((surface) => surface.surface === 'public')
      ? 'native-only'
      : 'unknown';
  }

  /** Node-API gives a function's own name, without its namespace. */
  private nativeFunctionOf({ outcome, entry }: Fault, { surface }: ModuleSet): string | null {
    const state = this.targetState.surfaces.find((one) => one.surface === surface)?.entries.get(entry);
    // A smashed stack may leave no record.
    const [only, other] = outcome.exit.record ? [] : (state?.natives ?? []);
    const name = nativeOf(outcome) ?? (other === undefined ? only : undefined);
    if (state?.entry.native && (surface === 'native' || name === undefined)) return entry;
    const natives =
      this.targetState.inspected.find(({ spec }) => spec.moduleSet.surface === 'native')?.inspection
        .entries ?? [];
    return (
      natives.find((other) => other.name === name)?.name ??
      natives.find((other) => other.name.endsWith(`.${name}`))?.name ??
      name ??
      null
    );
  }

  private explanationOf(fault: Fault, { isTarget }: CrashContext) {
    const binary =
      fault.outcome.exit.record?.frames.find(({ module }) => isTarget(module))?.module ??
      this.targetState.binaries[0];
    return explain(fault, binary === undefined ? 'c' : bindingStyleOf(binary));
  }

  private async framesOf(
    { exit: { record }, devicePlace, diagnosis }: CrashOutcome,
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
    if (!devicePlace) return frames;
    const { kernel, file = null, line = null } = devicePlace;
    return [
      { module: basename(this.targetState.binaries[0] ?? ''), offset: 0, function: kernel, file, line },
      ...frames,
    ];
  }
}
