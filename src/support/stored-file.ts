import type { z } from 'zod';
import { readJsonFile } from './json-file.js';
import { isRecord } from './unknown.js';
import { UsageError } from './usage-error.js';

export interface StoredFormat<Content> {
  /** Completes "is no …". */
  name: string;
  version: number;
  schema: z.ZodType<Content>;
  /** What to do about a damaged one. */
  fix: string;
}

/** Reads a file that carries a `formatVersion`. One that is newer or damaged is a UsageError. */
export function readStoredFile<Content>(file: string, format: StoredFormat<Content>): Content {
  const damaged = (how: string) => new UsageError(`${file} is damaged: ${how}. ${format.fix}`);
  let content: unknown;
  try {
    content = readJsonFile(file);
  } catch (error) {
    if (!(error instanceof UsageError) || error.message.startsWith('Cannot read')) throw error;
    const [, line, column] = /^:(\d+):(\d+):/.exec(error.message.slice(file.length)) ?? [];
    throw damaged(line ? `it is not valid JSON at line ${line}, column ${column}` : 'it is empty');
  }
  if (!isRecord(content) || typeof content.formatVersion !== 'number') {
    throw new UsageError(`${file} is no ${format.name}: it has no numeric formatVersion. ${format.fix}`);
  }
  if (content.formatVersion > format.version) {
    throw new UsageError(
      `${file} has formatVersion ${content.formatVersion}, which is newer than the ${format.version} ` +
        'that this binding-fuzz reads. Upgrade binding-fuzz.',
    );
  }
  try {
    const { data, error } = format.schema.safeParse(content);
    if (!error) return data;
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    throw damaged(`${path.join('.') || 'its top level'}: ${message}`);
  } catch (error) {
    throw error instanceof RangeError ? damaged('it is nested too deeply') : error;
  }
}
