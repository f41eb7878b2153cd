import type { RawFrame } from '../../../protocol/exit-info.js';

/** What a sanitizer printed as it ended a process. */
export interface SanitizerReport {
  tool: 'AddressSanitizer' | 'ThreadSanitizer' | 'UndefinedBehaviorSanitizer';
  /** ASan's name for the fault, such as `heap-buffer-overflow`, or UBSan's sentence. */
  error: string;
  /** UBSan's `file:line:column`. */
  place?: string;
  access?: 'read' | 'write';
  accessBytes?: number;
  /** Of a SEGV, where the CPU gave one. */
  address?: bigint;
  /** Where ASan says the address lies: `0 bytes after 13-byte region`. */
  location?: string;
  frames: RawFrame[];
  /** `allocated`, `freed` and a race's `other access`, where the report has them. */
  stacks: Record<string, RawFrame[]>;
}

/** The title of the stack of a race's earlier access. */
export const OTHER_ACCESS = 'other access';

const ASAN =
  /^==\d+==ERROR: AddressSanitizer: (?:attempting )?(.+?)(?: on (?:unknown |address )?.*|:.*| \(.*| 0x.*)?$/;
const TSAN = /^WARNING: ThreadSanitizer: (.+?) \(/;
const UBSAN = /^(.*?): runtime error: (.*)/;
const FRAME = /^\s+#\d+ 0x[\da-f]+ /;
const MODULE = /\((\/.+)\+0x([\da-f]+)\)(?: \(BuildId: \w+\))?$/;
const TITLE = /^(?:previously )?(allocated|freed) by thread /;

function stackFrom(lines: string[]): RawFrame[] {
  const start = lines.findIndex((line) => FRAME.test(line));
  const frames: RawFrame[] = [];
  for (const line of start < 0 ? [] : lines.slice(start)) {
    if (!FRAME.test(line)) break;
    const [, module = '', offset = '0'] = MODULE.exec(line) ?? [];
    frames.push({ module, offset: parseInt(offset, 16) });
  }
  return frames;
}

function asanDetails(text: string): Pick<SanitizerReport, 'access' | 'accessBytes' | 'location' | 'address'> {
  const [, access, bytes] = /^(READ|WRITE) of size (\d+)/m.exec(text) ?? [];
  const location =
    / is located (\d+ bytes .*?(?:region|variable '.*?'))/.exec(text)?.[1] ??
    /('.*?').*<== Memory access/.exec(text)?.[1]?.replace(/^/, 'beside the variable ');
  const address =
    !text.includes('high value address') && /SEGV on unknown address (0x[\da-f]+)/.exec(text)?.[1];
  return {
    ...(address && { address: BigInt(address) }),
    ...(access && { access: access === 'READ' ? 'read' : 'write', accessBytes: Number(bytes) }),
    // Versions differ in these words.
    ...(location && {
      location: location.replace('to the right of', 'after').replace('to the left of', 'before'),
    }),
  };
}

function threadReport(error: string, lines: string[]): SanitizerReport {
  const after = (title: RegExp) => {
    const at = lines.findIndex((line) => title.test(line));
    return at < 0 ? [] : stackFrom(lines.slice(at));
  };
  const [, access, bytes] = /^ {2}(?:Atomic )?(read|write) of size (\d+)/i.exec(lines[0] ?? '') ?? [];
  const further = {
    allocated: after(/^ {2}Location is heap block/),
    [error === 'heap-use-after-free' ? 'freed' : OTHER_ACCESS]: after(/^ {2}Previous /),
  };
  return {
    tool: 'ThreadSanitizer',
    error,
    ...(access && { access: access.toLowerCase() === 'read' ? 'read' : 'write', accessBytes: Number(bytes) }),
    frames: stackFrom(lines),
    stacks: Object.fromEntries(Object.entries(further).filter(([, frames]) => frames.length > 0)),
  };
}

/** Reads the last report in a process's output. Frames have modules only under `symbolize=0`. */
export function readSanitizerReport(output: string[]): SanitizerReport | undefined {
  const start = output.findLastIndex((line) => [ASAN, TSAN, UBSAN].some((head) => head.test(line)));
  if (start < 0) return undefined;
  const [headline = '', ...lines] = output.slice(start);
  const race = TSAN.exec(headline)?.[1];
  if (race) return threadReport(race, lines);
  const frames = stackFrom(lines);
  const asan = ASAN.exec(headline);
  if (!asan) {
    const [, place, error = ''] = UBSAN.exec(headline) ?? [];
    return { tool: 'UndefinedBehaviorSanitizer', error, place, frames, stacks: {} };
  }
  const stacks: SanitizerReport['stacks'] = {};
  lines.forEach((line, index) => {
    const title = TITLE.exec(line)?.[1];
    if (title) stacks[title] = stackFrom(lines.slice(index));
  });
  return {
    tool: 'AddressSanitizer',
    error: asan[1] ?? '',
    ...asanDetails([headline, ...lines].join('\n')),
    frames,
    stacks,
  };
}
