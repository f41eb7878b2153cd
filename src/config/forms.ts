import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isFolder } from '../support/files.js';

/** A kind of option value. The command line gives strings; a config file or a caller may give any type. */
export interface Form<T> {
  /** Completes "expected …". */
  accepts: string;
  /** Undefined when the value is not of this form. Relative paths start at the folder `base`. */
  parse(value: unknown, base: string): T | undefined;
  /** For a value that was refused: what may have been meant. */
  suggest?(value: unknown): string | undefined;
}

const MILLISECONDS = new Map(
  Object.entries({ ms: 1, s: 1e3, sec: 1e3, m: 60e3, min: 60e3, h: 3600e3, d: 86_400e3 }),
);
/** Node's timers fire at once when asked to wait longer than this. */
const LONGEST_DURATION = 2 ** 31 - 1;
const DURATION_PART = /(\d+(?:\.\d+)?) ?([a-z]+) ?/g;

export const duration: Form<number> = {
  accepts: 'a duration with its unit, such as 500ms, 90s, 10m or 8h, of at most 24d',
  parse(value) {
    if (typeof value !== 'string') return undefined;
    const written = value.trim().toLowerCase();
    if (written.replace(DURATION_PART, '') !== '') return undefined;
    let total = 0;
    for (const [, amount, unit = ''] of written.matchAll(DURATION_PART)) {
      total += Number(amount) * (MILLISECONDS.get(unit) ?? NaN);
    }
    return total >= 1 && total <= LONGEST_DURATION ? Math.round(total) : undefined;
  },
};

/** Test runners give timeouts in milliseconds, so a number is taken as that, unless it is small enough to mean seconds. */
export const timeout: Form<number> = {
  accepts: duration.accepts,
  parse: (value, base) =>
    duration.parse(typeof value === 'number' && value >= 100 ? `${value}ms` : value, base),
};

export function size(leastMebibytes: number): Form<number> {
  return {
    accepts: `a size with its unit, such as 512m or 2g, of at least ${leastMebibytes}m`,
    parse(value) {
      if (typeof value !== 'string') return undefined;
      const [, amount, unit = ''] =
        /^(\d+(?:\.\d+)?) ?([kmgt])(?:i?b)?$/.exec(value.trim().toLowerCase()) ?? [];
      const bytes = Math.round(Number(amount) * 1024 ** ('kmgt'.indexOf(unit) + 1));
      return Number.isSafeInteger(bytes) && bytes >= leastMebibytes * 2 ** 20 ? bytes : undefined;
    },
  };
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): Form<number> {
  return {
    accepts: `a whole number from ${least}${most === Number.MAX_SAFE_INTEGER ? '' : ` to ${most}`}`,
    parse(value) {
      const written = typeof value === 'string' && /^\d[\d_]*(e\d+)?$/.test(value.trim());
      const number = written ? Number(value.replaceAll('_', '')) : value;
      const fits =
        typeof number === 'number' && Number.isInteger(number) && number >= least && number <= most;
      return fits ? number : undefined;
    },
  };
}

export const boolean: Form<boolean> = {
  accepts: 'true or false',
  parse: (value) => (typeof value === 'boolean' ? value : undefined),
};

export function oneOf<const T extends string>(...choices: T[]): Form<T> {
  return {
    accepts: `one of ${choices.join(', ')}`,
    parse: (value) => choices.find((choice) => choice === value),
  };
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && !value.includes('\0');
}

export const path: Form<string> = {
  accepts: 'a path',
  parse(value, base) {
    if (!isText(value)) return undefined;
    if (value.startsWith('file:///')) return fileURLToPath(value);
    return value.startsWith('~/') ? join(homedir(), value.slice(2)) : resolve(base, value);
  },
};

export const folder: Form<string> = {
  accepts: 'a folder that exists',
  parse(value, base) {
    const location = path.parse(value, base);
    return location && isFolder(location) ? location : undefined;
  },
};

/** A path, or the name of a package, which is left as it is. */
export const target: Form<string> = {
  accepts: "a .node file, a package's folder or an installed package's name",
  parse(value, base) {
    const location = path.parse(value, base);
    if (!isText(value) || !location) return undefined;
    return /^[.~]|^file:/.test(value) || existsSync(location) ? location : value;
  },
};

export const text: Form<string> = {
  accepts: 'some text',
  parse: (value) => (isText(value) ? value : undefined),
};

export const glob: Form<string> = {
  ...text,
  accepts: "an entry's name or a glob, such as 'Decoder#*'",
};

export const gitRef: Form<string> = {
  ...text,
  accepts: 'a commit as git names it, such as HEAD~1 or origin/main',
};

export const variable: Form<string> = {
  accepts: 'NAME or NAME=VALUE',
  parse: (value) => (isText(value) && /^[A-Za-z_]\w*(=|$)/.test(value) ? value : undefined),
};

export const shard: Form<{ index: number; count: number }> = {
  accepts: 'a part and the number of parts, such as 2/8, counting from 1',
  parse(value) {
    const parts = isText(value) ? /^(\d{1,6}) *\/ *(\d{1,6})$/.exec(value.trim()) : null;
    const [index, count] = [Number(parts?.[1]), Number(parts?.[2])];
    return index >= 1 && index <= count ? { index, count } : undefined;
  },
};

export const redisUrl: Form<string> = {
  accepts: 'a URL such as redis://localhost:6379, or rediss://… for TLS',
  parse: (value) =>
    isText(value) && /^rediss?:\/\/[^/]/i.test(value) && URL.canParse(value) ? value : undefined,
};

/** A single value stands for a list of one. */
export function listOf<T>(form: Form<T>): Form<T[]> {
  return {
    accepts: form.accepts,
    parse(value, base) {
      const items = [value].flat().map((item) => form.parse(item, base));
      return items.every((item) => item !== undefined) ? items : undefined;
    },
    suggest: (value) =>
      [value]
        .flat()
        .map((item) => form.suggest?.(item))
        .find(Boolean),
  };
}
