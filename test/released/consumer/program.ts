// A program written against release 0.1.0. It is only compiled, against the declarations in dist/.
import * as today from 'binding-fuzz';
import * as todayInVitest from 'binding-fuzz/vitest';
import type { Holds, Input, Result } from './compatibility.js';
import type * as inputs from './inputs.js';
import type * as results from './results.js';

export const library: {
  fuzz: (options?: inputs.TargetOptions, control?: inputs.RunControl) => Promise<results.FuzzResult>;
  list: (options?: inputs.TargetOptions) => Promise<results.Listing>;
  replay: (
    path: string,
    options?: inputs.ReplayOptions,
    control?: inputs.RunControl,
  ) => Promise<results.ReplayResult[]>;
  work: (options: inputs.TargetOptions, control?: inputs.WorkControl) => Promise<void>;
  accept: (out: string, ids?: string[], options?: inputs.AcceptOptions) => Promise<results.AcceptResult>;
  merge: (outs: string[], out: string, options?: inputs.MergeOptions) => Promise<results.MergeResult>;
  init: (options?: inputs.InitOptions) => Promise<results.InitResult>;
  factory: (name: string) => { $factory: string };
  UsageError: new (message?: string, options?: ErrorOptions) => Error;
} = today;

export const inVitest: {
  fuzzTests: (options?: inputs.TargetOptions) => Promise<void>;
  regressionTests: (path: string, options?: inputs.ReplayOptions) => void;
} = todayInVitest;

export const config: today.Config<{ open(): void }> = today.defineConfig<{ open(): void }>({
  setup: (addon) => addon.open(),
  factories: { opened: async (addon) => addon.open() },
});

export const isUsageError = (error: unknown): error is today.UsageError => error instanceof today.UsageError;

export type Inputs = [
  Holds<Input<inputs.UserOptions, today.UserOptions>>,
  Holds<Input<inputs.TargetOptions, today.TargetOptions>>,
  Holds<Input<inputs.RunControl, today.RunControl>>,
  Holds<Input<inputs.WorkControl, today.WorkControl>>,
  Holds<Input<inputs.AcceptOptions, today.AcceptOptions>>,
  Holds<Input<inputs.MergeOptions, today.MergeOptions>>,
  Holds<Input<inputs.InitOptions, today.InitOptions>>,
  Holds<Input<inputs.EntryConfig, today.EntryConfig>>,
  Holds<Input<inputs.Config, today.Config>>,
  Holds<Input<inputs.ReplayOptions, Parameters<typeof today.replay>[1]>>,
  Holds<Input<inputs.TargetOptions, Parameters<typeof todayInVitest.fuzzTests>[0]>>,
  Holds<Input<inputs.ReplayOptions, Parameters<typeof todayInVitest.regressionTests>[1]>>,
];

export type Results = [
  Holds<Result<results.Report, today.Report>>,
  Holds<Result<results.FunctionReport, today.FunctionReport>>,
  Holds<Result<results.Finding, today.Finding>>,
  Holds<Result<results.Frame, today.Frame>>,
  Holds<Result<results.Note, today.Note>>,
  Holds<Result<results.BaselineEntry, today.BaselineEntry>>,
  Holds<Result<results.Evidence, today.Evidence>>,
  Holds<Result<results.FuzzResult, today.FuzzResult>>,
  Holds<Result<results.MergeResult, today.MergeResult>>,
  Holds<Result<results.Listing, today.Listing>>,
  Holds<Result<results.ReplayResult, today.ReplayResult>>,
  Holds<Result<results.AcceptResult, today.AcceptResult>>,
  Holds<Result<results.InitResult, today.InitResult>>,
  Holds<Result<results.FuzzEvent, today.FuzzEvent>>,
  Holds<Result<results.WorkerEvent, today.WorkerEvent>>,
];
