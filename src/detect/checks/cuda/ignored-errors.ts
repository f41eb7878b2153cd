import { types } from 'node:util';
import type { Program } from '../../../program/program.js';
import { hasCallback } from './contents.js';
import { type CallResult, showsFailure } from './failure-signs.js';
import type { CudaFailure, CudaProbe } from './probe.js';

/** Ends the process when a CUDA call has failed and nothing that reached JavaScript shows it. */
export class IgnoredErrors {
  private program?: Program;
  private promises = 0;
  /** Those since the failure, while the one that tells of it may be yet to come. */
  private outcomes: CallResult[] = [];

  constructor(
    private readonly probe: CudaProbe,
    private readonly pendingWork: () => number,
  ) {}

  beforeProgram(program: Program): void {
    this.program = program;
    this.promises = 0;
    this.forgive();
  }

  afterCall(threw: boolean, result: unknown, args?: unknown[]): void {
    if (types.isPromise(result)) this.promises++;
    const failures = this.probe.cudaFailures();
    if (!failures) return;
    this.outcomes.push({ threw, result, args });
    const isOver =
      failures.every(({ inCall }) => inCall) &&
      !this.outcomes.some((outcome) => types.isPromise(outcome.result)) &&
      this.pendingWork() === 0;
    if (isOver) this.judge(failures);
  }

  afterProgram(): void {
    const failures = this.probe.cudaFailures();
    if (failures) this.judge(failures);
  }

  private judge(failures: CudaFailure[]): void {
    const statuses = failures.map(({ status }) => status);
    const shown = this.outcomes.some((outcome) => showsFailure(outcome, statuses));
    // With no outcome it failed after the last call, as in a finalizer, which has nobody to tell.
    const couldTell = this.outcomes.length > 0;
    if (couldTell && !shown && !hasCallback(this.program) && !this.leftPromise())
      this.probe.cudaReportIgnored();
    this.forgive();
  }

  /** How a promise that the program did not wait for has ended is not known. */
  private leftPromise(): boolean {
    const waits = this.program?.steps.filter((step) => step.op === 'call' && step.wait === 'promise').length;
    return this.promises > (waits ?? 0);
  }

  private forgive(): void {
    this.outcomes = [];
    this.probe.cudaForgive();
  }
}
