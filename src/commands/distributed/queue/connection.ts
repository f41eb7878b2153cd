import { isIP } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { UsageError } from '../../../support/usage-error.js';

export interface Connection {
  bullmq: typeof import('bullmq');
  redis: Redis;
  /** The server, without its user and password. */
  place: string;
}

const CONNECT_MS = 5000;
const RECONNECT_MS = 500;

async function loadLibraries() {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (error) {
    if (!/MODULE_NOT_FOUND/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    throw new UsageError('--redis needs two optional packages. Run: npm install --save-dev bullmq ioredis');
  }
}

/** The text is never shown: where it does not parse, there is no telling which part is the password. */
function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (
    url &&
    /^rediss?:$/.test(url.protocol) &&
    url.hostname &&
    /^(\/\d*)?$/.test(url.pathname) &&
    !url.hash
  ) {
    if (!/%(?![0-9a-f]{2})/i.test(text) && !url.search.includes('@')) return url;
  }
  throw new UsageError(
    '--redis: expected redis://[user:password@]host[:port][/database], or rediss:// for TLS. ' +
      'Percent-encode any of / ? # % in the password.',
  );
}

/** A server that does not know a command repeats its arguments. */
function withoutPassword(text: string, url: URL): string {
  const secrets = [decodeURIComponent(url.password), url.searchParams.get('password') ?? ''].filter(Boolean);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text.replace(/, with args.*/s, ''));
}

/** Gives undefined if `work` takes longer: while Redis is away, its commands wait for ever. */
export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([work, setTimeout(ms, undefined, { signal: timer.signal })]);
  } finally {
    timer.abort();
  }
}

/** Fails at once if the server cannot be used. Later it reconnects for as long as it takes. */
export async function connect(text: string): Promise<Connection> {
  const url = parseUrl(text);
  const place = `${url.protocol}//${url.host}${url.pathname}`;
  const [bullmq, { Redis }] = await loadLibraries();
  // ioredis looks for TLS in the text as it is spelt, and names no server, which a proxy needs.
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const redis = new Redis(url.href, {
    ...(url.protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
  });
  const refusal = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    const greeting = redis.connect().then(() => redis.ping());
    if (!(await within(CONNECT_MS, Promise.race([refusal, greeting])))) throw new Error('no answer');
  } catch (error) {
    redis.disconnect();
    const { message, code = 'no connection' } = error as NodeJS.ErrnoException;
    // Without `cause`, which holds the password.
    throw new UsageError(`Cannot use Redis at ${place}: ${withoutPassword(message || code, url)}.`);
  }
  return { bullmq, redis, place };
}
