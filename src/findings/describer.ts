// Turns a confirmed fault into a finding and its evidence.
import { basename } from 'node:path';
import type { ActiveChecks } from '../checks/check.js';
import { guardsOf, withoutIdleGuards } from '../checks/needs.js';
import type { CrashContext } from '../crash/crash-context.js';
import { faultId, nativeOf } from '../crash/fault-id.js';
import type { Entry } from '../program/entry.js';
import { RECORD_VERSION } from '../program/finding-record.js';
import { callsOf, type ModuleSet, type Surface } from '../program/program.js';
import { printExcerpt, printScript } from '../program/script.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Finding, Frame } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { createSymbolizer } from '../symbolize/symbolizer.js';
import { bindingStyleOf } from '../target/binding-style.js';
import { isPrivate } from '../target/entry-names.js';
import type { Fault } from '../triage/verdict.js';
import { explain } from './explain.js';
import type { Filed } from './filed.js';

/** What findings need to know of the target and the run. */
export interface DescribedTarget {
  path: string;
  binaries: string[];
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

  constructor(private readonly target: DescribedTarget) {}

  async describe(fault: Fault, moduleSet: ModuleSet): Promise<Filed> {
    const { outcome, entry, confirmed } = fault;
    const program = withoutIdleGuards(fault.program, this.target.active);
    const { diagnosis, exit } = outcome;
    const { context } = this.target;
    const id = faultId(outcome, entry, context.isTarget);
    const explanation = this.explanationOf(fault, context);
    // A fault's own cause may be no more than its place. A habit that is behind it says more.
    const cause = explanation?.habit ?? diagnosis.cause;
    const guard = guardsOf(program).at(-1)?.name;
    const detector =
      program.watch?.device ?? exit.record?.facts?.detector ?? context.processDetector ?? guard ?? 'probe';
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
      ...(diagnosis.nearNull !== undefined && { nearNull: diagnosis.nearNull }),
      ...(program.watch && !confirmed.plainNode && { detector }),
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
      target: this.target.path,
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

  private explanationOf(fault: Fault, { isTarget }: CrashContext) {
    const binary =
      fault.outcome.exit.record?.frames.find(({ module }) => isTarget(module))?.module ??
      this.target.binaries[0];
    return explain(fault, binary === undefined ? 'c' : bindingStyleOf(binary));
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
