// Where coordinators announce campaigns and workers answer. All keys of a campaign start with its id.
import type { Redis } from 'ioredis';
import { z } from 'zod';

export const PREFIX = 'binding-fuzz';
/** How often each side looks at the board. */
export const BEAT_MS = 200;
/** A campaign that is not announced again within this time has lost its coordinator. */
const CAMPAIGN_MS = 15_000;
const CAMPAIGNS = `${PREFIX}:campaigns`;

const campaignSchema = z.looseObject({ version: z.string(), binaries: z.array(z.string()) });
const answerSchema = z.union([
  z.object({ jobs: z.int().min(1).max(1024), beat: z.number() }),
  z.object({ refusal: z.string() }),
]);

/** `binaries` are SHA-256 hashes. The other fields are the coordinator's settings, as plain JSON. */
export type Announcement = z.infer<typeof campaignSchema>;
export type Answer = z.infer<typeof answerSchema>;

const campaignKey = (id: string) => `${PREFIX}:${id}:campaign`;
const answersKey = (id: string) => `${PREFIX}:${id}:answers`;

function parse<Content>(schema: z.ZodType<Content>, text: string): Content | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export async function announce(redis: Redis, id: string, campaign: Announcement): Promise<void> {
  await redis.set(campaignKey(id), JSON.stringify(campaign), 'PX', CAMPAIGN_MS);
  await redis.sadd(CAMPAIGNS, id);
}

export async function withdraw(redis: Redis, id: string): Promise<void> {
  await redis.del(campaignKey(id));
}

/** Removes all that is left of a campaign, its BullMQ queue included, unless it is announced. */
export async function sweep(redis: Redis, id: string): Promise<void> {
  if (await redis.exists(campaignKey(id))) return;
  for await (const keys of redis.scanStream({ match: `${PREFIX}:${id}:*`, count: 1000 })) {
    if ((keys as string[]).length > 0) await redis.unlink(keys as string[]);
  }
  await redis.srem(CAMPAIGNS, id);
}

/** The campaigns by id, undefined where one is malformed. Sweeps up after coordinators that were killed. */
export async function readCampaigns(redis: Redis): Promise<Map<string, Announcement | undefined>> {
  const campaigns = new Map<string, Announcement | undefined>();
  // An id goes into a pattern of keys to remove.
  for (const id of (await redis.smembers(CAMPAIGNS)).filter((id) => /^[0-9a-f-]{36}$/.test(id))) {
    const text = await redis.get(campaignKey(id));
    if (text === null) await sweep(redis, id);
    else campaigns.set(id, parse(campaignSchema, text));
  }
  return campaigns;
}

/** In one step, so that no answer outlives its campaign. */
const ANSWER = `if redis.call('exists', KEYS[1]) == 0 then return 0 end
redis.call('hset', KEYS[2], ARGV[1], ARGV[2]) return 1`;

/** False when the campaign is over. */
export async function answer(redis: Redis, id: string, worker: string, content: Answer): Promise<boolean> {
  return (
    (await redis.eval(ANSWER, 2, campaignKey(id), answersKey(id), worker, JSON.stringify(content))) === 1
  );
}

export async function leave(redis: Redis, id: string, worker: string): Promise<void> {
  await redis.hdel(answersKey(id), worker);
}

export async function readAnswers(redis: Redis, id: string): Promise<[string, Answer][]> {
  return Object.entries(await redis.hgetall(answersKey(id))).flatMap(([worker, text]): [string, Answer][] => {
    const content = parse(answerSchema, text);
    return content ? [[worker, content]] : [];
  });
}
