import type { Options } from '../config/options.js';
import { resolveOptions } from '../config/resolve-options.js';
import type { UserOptions } from '../config/user-options.js';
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

export const readOptions = (input: UserOptions & { target?: string }): Promise<Options> =>
  resolveOptions(input, evaluateConfig);
