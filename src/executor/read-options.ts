import type { Options } from '../config/options.js';
import { resolveOptions, type EvaluateConfig } from '../config/resolve-options.js';
import type { UserOptions } from '../config/user-options.js';
import { Secrets } from './sandbox/secrets.js';
import { UsageError } from '../support/usage-error.js';
import { openExecutorConfig } from './executor-config.js';
import { Executor } from './executor.js';

const CONFIG_MS = 30_000;

/** A config file may import the addon, so it runs in a child too. */
async function evaluateConfig(file: string, seed: number, flags: Options): Promise<unknown> {
  const executorConfig = openExecutorConfig(flags, [file]);
  const executor = new Executor(executorConfig, 0);
  try {
    const spec = {
      moduleSet: { surface: 'public' as const, root: file, modules: [] },
      classes: [],
      preload: false,
    };
    const { messages, ending } = await executor.runFresh(
      spec,
      { type: 'config', file, seed, names: [] },
      CONFIG_MS,
    );
    const answer = messages.find((message) => message.type === 'config');
    if (answer) return answer.config;
    throw new UsageError(
      `${file}: its process ended while it was being read.\n${ending.output.slice(-2000)}`,
    );
  } finally {
    await executor.close();
    executorConfig.scratch.close();
  }
}

export async function readOptions(input: UserOptions & { target?: string }): Promise<Options> {
  let flags: string[] = [];
  const evaluate: EvaluateConfig = (file, seed, given) => (
    (flags = given.env),
    evaluateConfig(file, seed, given)
  );
  const options = await resolveOptions(input, evaluate).catch((error: unknown) => {
    throw new Secrets(flags).maskError(error);
  });
  return { ...options, entries: new Secrets(options.env).mask(options.entries) };
}
