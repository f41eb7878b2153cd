import fs from 'node:fs';
import path from 'node:path';
import type { ExitInfo } from '../../../src/protocol/exit-info.js';

const folder = path.join(import.meta.dirname, 'logs');

export const LOG_NAMES = fs.readdirSync(folder).map((file) => path.basename(file, '.log'));

/** A log is lines of `FIELD: value`, an empty line, and what the process printed. */
export function readLog(name: string): { exit: ExitInfo; title?: string; excuse?: string } {
  const text = fs.readFileSync(path.join(folder, `${name}.log`), 'utf8');
  const end = text.indexOf('\n\n');
  const field = (key: string) => new RegExp(`^${key}: (.*)`, 'm').exec(text.slice(0, end))?.[1];
  const [status, record] = [field('STATUS'), field('RECORD')];
  return {
    title: field('TITLE'),
    excuse: field('EXCUSE'),
    exit: {
      signal: field('SIGNAL'),
      status: status === undefined ? undefined : Number(status),
      record: record === undefined ? undefined : parseRecord(record),
      output: text.slice(end + 2),
      phase: 'call',
    },
  };
}

function parseRecord(json: string): ExitInfo['record'] {
  const record = JSON.parse(json);
  return {
    ...record,
    address: BigInt(record.address),
    stackPointer: BigInt(record.stackPointer),
    frames: record.frames.map((frame: string) => {
      const [module, offset] = frame.split('+0x');
      return { module: module && `/addon/${module}`, offset: parseInt(offset!, 16) };
    }),
  };
}
