// Loaded with --require into each process and thread of a recorded command. It changes nothing until the target loads.
import { appendFileSync, readFileSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMainThread, threadId } from 'node:worker_threads';
import { RECORD_PLAN, type RecordPlan } from '../../protocol/recording.js';
import { initialize, inThread } from './import-hooks.js';
import { isInline } from './inline-callback.js';
import { installRecorders } from './install.js';

const MOST_BYTES = 32 * 2 ** 20;

function readPlan(): RecordPlan | undefined {
  try {
    return JSON.parse(readFileSync(process.env[RECORD_PLAN] ?? '', 'utf8')) as RecordPlan;
  } catch {
    // This process has outlived the recording, or did not get its variable.
    return undefined;
  }
}

function record({ surfaces, folder, esm }: RecordPlan): void {
  const file = join(folder, `${Date.now()}-${process.pid}-${threadId}.jsonl`);
  let room = MOST_BYTES;
  const recorders = installRecorders(surfaces, {
    mayWatch: isInline,
    send(message) {
      const line = `${JSON.stringify(message)}\n`;
      try {
        if ((room -= line.length) > 0) appendFileSync(file, line);
        return room > 0;
      } catch {
        return false;
      }
    },
  });
  if (esm.length === 0 || !isMainThread) return;
  Reflect.set(globalThis, Symbol.for(RECORD_PLAN), (url: string, namespace: unknown) =>
    recorders.adopt('public', fileURLToPath(url), namespace),
  );
  // Node 26 warns of `register`, and Node 20 has nothing else.
  const { registerHooks } = Module as { registerHooks?: (hooks: typeof inThread) => unknown };
  if (!registerHooks)
    return Module.register(new URL('../child/record/import-hooks.js', import.meta.url), { data: esm });
  initialize(esm);
  registerHooks(inThread);
}

const plan = readPlan();
if (plan) record(plan);
