import fs from 'node:fs';
import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import { makeFolder } from './make-folder.js';
import { plainLines } from './printable.js';
import { UsageError } from './usage-error.js';

/** pino's methods: `log.info({ entry }, 'message')`. */
export interface Log extends Pick<Logger, 'debug' | 'info' | 'warn' | 'error'> {
  close(): void;
}

interface Masker {
  areNone: boolean;
  text(text: string): string;
}

export const LOG_FILE = 'log.ndjson';
/** Starts the file, and so tells our log from another file of its name. */
const MARK = '{"level":30,"name":"binding-fuzz","msg":"log opened"}\n';
const FULL = '{"level":40,"msg":"the log is full; later lines are dropped"}\n';
const MOST_BYTES = 16 * 1024 * 1024;
const NO_SECRETS: Masker = { areNone: true, text: (text) => text };
/** pino may leave one unescaped, and UTF-8 cannot hold it. */
const LONE_SURROGATE = /\p{Surrogate}/u;

/** Logs JSON to `<outDir>/log.ndjson`, up to `mostBytes`, and readably to stderr when `verbose`. */
export async function openLog(
  outDir: string | undefined,
  verbose: boolean,
  { mostBytes = MOST_BYTES, secrets = NO_SECRETS } = {},
): Promise<Log> {
  if (outDir === undefined && !verbose) {
    const ignore = () => undefined;
    return { debug: ignore, info: ignore, warn: ignore, error: ignore, close: ignore };
  }
  const { pino } = await import('pino');
  const pretty = verbose
    ? (await import('pino-pretty')).prettyFactory({ colorize: false, singleLine: true })
    : undefined;
  let descriptor = outDir === undefined ? undefined : createFile(resolve(outDir));
  let room = mostBytes - MARK.length - FULL.length;

  const close = () => {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    descriptor = undefined;
  };
  // Written at once, so that a killed run keeps its last lines.
  const write = (whole: string) => {
    const line = secrets.areNone && !LONE_SURROGATE.test(whole) ? whole : maskLine(whole, secrets);
    if (pretty) process.stderr.write(plainLines(pretty(line)));
    if (descriptor === undefined) return;
    room -= Buffer.byteLength(line);
    try {
      fs.writeSync(descriptor, room < 0 ? FULL : line);
    } catch {
      // A full disk is for the report to complain of.
      room = -1;
    }
    if (room < 0) close();
  };
  return Object.assign(pino({ level: 'debug', base: null }, { write }), { close });
}

/** String by string, since JSON may have escaped a part of a secret. */
function maskLine(line: string, secrets: Masker): string {
  const masked = (_: string, part: unknown) => (typeof part === 'string' ? secrets.text(part) : part);
  return `${JSON.stringify(JSON.parse(line), masked)}\n`;
}

function createFile(folder: string): number {
  const file = join(folder, LOG_FILE);
  try {
    makeFolder(folder);
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size <= MOST_BYTES && fs.readFileSync(file, 'latin1').startsWith(MARK)) {
      fs.unlinkSync(file);
    }
    const descriptor = fs.openSync(file, 'wx');
    fs.writeSync(descriptor, MARK);
    return descriptor;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const problem = code === 'EEXIST' ? 'it exists, and binding-fuzz did not write it' : message;
    throw new UsageError(`Cannot write ${file} (${problem}). Choose another folder with --out.`, {
      cause: error,
    });
  }
}
