// The values that the user passes to children. They are masked as they come back from a child, so that the search
// never holds one and cannot spread it in pieces, and again in all that is written.
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute } from 'node:path';
import { FORMS, inForm, latin1Of, piecesOf, printMask, type Form, type Mask } from '../../program/masks.js';
import { rewriteTexts, variablesIn, type TextRewrite } from '../../program/rewrite-texts.js';
import { passedVariables } from './environment.js';

/** A shorter value is a setting, such as `1` or `debug`, and masking it would garble every text. */
const SHORTEST_VALUE = 6;
const SHORTEST_PART = 8;
const ENCODED: Partial<Record<Form, RegExp>> = {
  unhex: /^([\da-f]{2}){6,}$/i,
  unbase64: /^[\w+/-]{16,}={0,2}$/,
};

interface Source extends Omit<Mask, 'range'> {
  content: string;
}

/** Finds the sources and their longer parts in a text. */
class Finder {
  /** By the first characters of each part. */
  private readonly starts = new Map<string, { source: Source; from: number }[]>();

  constructor(readonly sources: Source[]) {
    for (const source of sources)
      for (let from = 0; from + SHORTEST_VALUE <= source.content.length; from++) {
        const start = source.content.slice(from, from + SHORTEST_VALUE);
        this.starts.set(start, [...(this.starts.get(start) ?? []), { source, from }].slice(0, 16));
      }
  }

  mask(text: string): string {
    const pieces = piecesOf(text);
    return pieces
      .map((piece) => (typeof piece === 'string' ? this.maskPlain(piece) : printMask(piece)))
      .join('');
  }

  private maskPlain(text: string): string {
    let [masked, done] = ['', 0];
    for (let at = 0; at + SHORTEST_VALUE <= text.length; at = Math.max(at + 1, done)) {
      const found = this.longestAt(text, at);
      if (!found) continue;
      masked += text.slice(done, at) + printMask(found.mask);
      done = at + found.length;
    }
    return masked + text.slice(done);
  }

  private longestAt(text: string, at: number): { mask: Mask; length: number } | undefined {
    let longest: { mask: Mask; length: number } | undefined;
    for (const { source, from } of this.starts.get(text.slice(at, at + SHORTEST_VALUE)) ?? []) {
      const { name, form, content } = source;
      let length = SHORTEST_VALUE;
      while (from + length < content.length && content[from + length] === text[at + length]) length++;
      const isWhole = length === content.length;
      // Two digits of hex, or two bytes of UTF-16, tell only one character.
      const isEnough = isWhole || length >= SHORTEST_PART * (form === 'hex' || form === 'utf16' ? 2 : 1);
      if (isEnough && length > (longest?.length ?? 0))
        longest = { mask: { name, form, range: isWhole ? undefined : [from, from + length] }, length };
    }
    return longest;
  }
}

/** Reports must name such paths, as that of the target. */
const isPath = (value: string) =>
  value.split(delimiter).every((item) => isAbsolute(item) && existsSync(item));

export class Secrets implements TextRewrite {
  private readonly given: Set<string>;
  private readonly inText: Finder;
  private readonly inBytes: Finder;

  /** `passed` holds `NAME` or `NAME=VALUE`. */
  constructor(passed: string[] = []) {
    const variables = new Map(passedVariables(passed));
    this.given = new Set(variables.keys());
    const secret = [...variables].filter(([, value]) => value.length >= SHORTEST_VALUE && !isPath(value));
    const sources = (encoding: 'utf8' | 'latin1') =>
      secret.flatMap(([name, value]) =>
        (Object.keys(FORMS) as Form[]).flatMap((form) => {
          const content = inForm(value, form).toString(encoding);
          const isOther = form === '' || content !== Buffer.from(value).toString(encoding);
          const occurs =
            !('isBytes' in FORMS[form]) || (encoding === 'latin1' && ENCODED[form]?.test(value) !== false);
          return occurs && isOther && content.length >= SHORTEST_VALUE ? { name, form, content } : [];
        }),
      );
    this.inText = new Finder(sources('utf8'));
    this.inBytes = new Finder(sources('latin1'));
  }

  get areNone(): boolean {
    return this.inText.sources.length === 0;
  }

  text(text: string): string {
    return this.areNone ? text : this.inText.mask(text);
  }

  /**
   * For output that is yet to be read for a crash, which rewrites the digits in its message. Parts and plain words
   * wait until it is shown, since they may be words by which the crash is recognised.
   */
  output(text: string): string {
    const sources = this.inText.sources.filter(({ form, content }) => form === '' && /\d/.test(content));
    return sources.reduce((masked, source) => masked.replaceAll(source.content, printMask(source)), text);
  }

  hex(hex: string): string {
    return Buffer.from(this.inBytes.mask(latin1Of(hex)), 'latin1').toString('hex');
  }

  /** Any plain data of ours, with masks in its programs and its free text. */
  mask<Data>(data: Data): Data {
    return this.areNone ? data : rewriteTexts(data, this);
  }

  /** Changes the error, and gives it. */
  maskError(error: unknown): unknown {
    if (this.areNone || !(error instanceof Error)) return error;
    for (const key of ['stack', 'message'] as const)
      Object.defineProperty(error, key, {
        value: this.text(error[key] ?? ''),
        writable: true,
        configurable: true,
      });
    return error;
  }

  /** A variable that the masks in `data` stand for, and that was not passed. */
  missingFor(data: unknown): string | undefined {
    return variablesIn(data).find((name) => !this.given.has(name));
  }
}
