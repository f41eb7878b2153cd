// What becomes of a script that kills Node: a crash for triage, or else a note.
import { basename } from 'node:path';
import { nativeOf } from '../../detect/crash/fault-id.js';
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer, ScriptCannotRun } from '../../executor/reproducer.js';
import { focusOf, type Program } from '../../program/program.js';
import type { Crash } from '../../protocol/crash.js';
import { plainNote } from '../../protocol/note-draft.js';
import type { Outcome } from '../../protocol/outcome.js';
import type { UsageJob } from '../../protocol/recording.js';
import { relativePath } from '../../support/files.js';
import { splitName } from '../../target/entry-names.js';
import type { Batch } from '../usage/batches.js';
import { recordingOf } from '../usage/cut.js';
import type { SurfaceState } from '../surface-state.js';
import type { StageContext } from './stage.js';

/** A batch that has run under the recorder. */
export interface Recorded {
  batch: Batch;
  job: UsageJob;
  outcome: Outcome;
}

export class ScriptDeaths {
  private readonly surface: SurfaceState;
  private readonly reproducer: ExecutorReproducer;

  constructor(
    private readonly context: StageContext,
    executor: Executor,
    private readonly recorded: Recorded,
  ) {
    const { surfaces } = context.target;
    this.surface = surfaces.find((surface) => this.recordingOn(surface).entries.length > 0) ?? surfaces[0]!;
    this.reproducer = new ExecutorReproducer(executor, this.surface, context.session.options.timeoutMs);
  }

  async crashes(): Promise<Crash[]> {
    const { batch, outcome } = this.recorded;
    const isNamed = batch.origin === 'named';
    const crash = (await this.ofRecording()) ?? (isNamed ? await this.ofScript() : undefined);
    if (!crash && outcome.type === 'crash') {
      const { kind, message } = outcome.diagnosis;
      const alone = isNamed ? 'neither they nor the script alone do' : 'they alone do not';
      const hint = isNamed ? '' : ' Name it with --examples to have it run as it is.';
      this.note(`killed Node while its calls were recorded (${kind}: ${message}), but ${alone}.${hint}`);
    }
    const state = isNamed && this.surface.entries.get(crash?.focus ?? '');
    if (state) state.isNamedByScript = true;
    return crash ? [crash] : [];
  }

  private recordingOn({ name }: SurfaceState) {
    return recordingOf(this.recorded.outcome.run.messages, name);
  }

  /** Recorded calls can be shrunk, so they are preferred where they show the death, in a fork and in a fresh Node. */
  private async ofRecording(): Promise<Crash | undefined> {
    if (this.recorded.outcome.type !== 'crash') return undefined;
    const program = this.recordingOn(this.surface).whole();
    const forked = await this.reproducer.run([program], 'fork');
    if (forked.type !== 'crash') return undefined;
    const fresh = await this.reproducer.run([{ ...program, tolerant: true }], 'script');
    const focus = focusOf(program);
    return fresh.type === 'crash'
      ? { program, outcome: forked, surface: this.surface.name, focus }
      : undefined;
  }

  private async ofScript(): Promise<Crash | undefined> {
    const { job, outcome: recorded } = this.recorded;
    const [forbidden] = recorded.run.messages.flatMap((one) => (one.type === 'refusals' ? one.counts : []));
    if (forbidden)
      return this.note(
        `was not run as it is, since it calls ${forbidden[0]}, which is deprecated or skipped.`,
      );
    const { givenScript } = await import('../usage/runnable.js');
    const script = givenScript(job, this.recordingOn(this.surface).entries);
    try {
      const outcome = await this.reproducer.run([{ steps: [], script }], 'script');
      if (outcome.type === 'limit') return this.note(`was stopped: ${outcome.diagnosis.message}.`);
      if (outcome.type !== 'crash') return undefined;
      const focus = this.entryFor(nativeOf(outcome), script.entries);
      const entries = [...script.entries.filter((name) => name !== focus), ...(focus ? [focus] : [])];
      const program: Program = { steps: [], script: { ...script, entries } };
      return { program, outcome, surface: this.surface.name, focus };
    } catch (error) {
      if (!(error instanceof ScriptCannotRun)) throw error;
      return this.note(`could not be run as it is: ${error.reason}`);
    }
  }

  /** A script has no journal of its calls, so the entry is told by the binary's function that was running. */
  private entryFor(native: string | undefined, called: string[]): string | undefined {
    const isIt = (name: string) => name === native || splitName(name).key === native;
    return called.findLast(isIt) ?? called.at(-1) ?? [...this.surface.entries.keys()].find(isIt) ?? native;
  }

  private note(text: string): undefined {
    const { job, batch, outcome } = this.recorded;
    const { file } = job.scripts[outcome.run.index] ?? job.scripts[0]!;
    const name =
      this.context.session.target.kind === 'package' ? relativePath(job.root, file) : basename(file);
    this.context.note(
      plainNote('script', `${batch.origin === 'fragments' ? 'Code from ' : ''}${name} ${text}`),
    );
  }
}
