import { keepUnpacked } from '../target/unpacked.js';
import { rewriteMessages } from './message-schema.js';
import type { RawResult } from './run.js';

type Said = Pick<RawResult, 'crash' | 'log'>;

/** Before the scratch folder is emptied: has a crash, and a listing, name lasting copies of what the child unpacked. */
export function withUnpackedKept(raw: Said, isListing: boolean, scratch: string, root: string): Said {
  const known = new Map<string, string>();
  const kept = (path: string) =>
    known.get(path) ?? known.set(path, keepUnpacked(path, scratch, root)).get(path)!;
  const crash = raw.crash.replace(
    /^(frame \d+ \d+ )(.*)$/gm,
    (_, head: string, path: string) => head + kept(path),
  );
  if (!isListing) return { crash, log: raw.log };
  const log = rewriteMessages(raw.log, (message) => {
    if (message.type === 'binary') return { ...message, path: kept(message.path) };
    return message.type === 'inspection' ? { ...message, libraries: message.libraries.map(kept) } : message;
  });
  return { crash, log };
}
