import { basename } from 'node:path';
import { isNode } from '../../detect/crash/node-frames.js';
import { ADDON } from '../../support/product.js';
import type { RawFrame } from '../../protocol/exit-info.js';
import type { Frame } from '../report.js';
import { readElf } from '../../target/elf.js';
import { mayHaveLines, openLineReader, type LineReader } from './lines.js';
import { demangle, shortenName } from './names.js';
import { readSymbolTable, type SymbolTable } from './symbols.js';
import { findTools, type Tools } from './tools.js';

export interface Symbolizer {
  /** The frames that concern the addon, innermost first, with inlined calls as frames of their own. */
  frames(raw: RawFrame[]): Promise<Frame[]>;
  close(): void;
}

const MOST_FRAMES = 32;
const SYSTEM_LIBRARY = /^(lib(c|m|dl|pthread|gcc_s|stdc\+\+|c\+\+(abi)?)[.-]|ld-|linux-vdso)/;

const isRuntime = (frame: RawFrame) => isNode(frame) || SYSTEM_LIBRARY.test(basename(frame.module));

/** Without the probe, generated code, and all that lies below Node's call into the addon. */
function relevantFrames(raw: RawFrame[]): RawFrame[] {
  const frames = raw.filter(({ module }) => module !== '' && basename(module) !== ADDON);
  const first = frames.findIndex((frame) => !isRuntime(frame));
  if (first < 0) return frames;
  const caller = frames.findIndex((frame, index) => index > first && isNode(frame));
  const above = caller < 0 ? frames : frames.slice(0, caller);
  return above.slice(0, above.findLastIndex((frame) => !isRuntime(frame)) + 1);
}

/** `timeoutMs` is for each answer of a tool; the first must wait until it has read the debug information. */
export function createSymbolizer(tools: Tools = findTools(), timeoutMs = 10_000): Symbolizer {
  const modules = new Map<string, { symbols: SymbolTable; lines?: LineReader }>();
  const known = new Map<string, Promise<Frame[]>>();
  const names = new Map<string, string>();
  let closed = false;

  function open(frame: RawFrame) {
    const sections = readElf(frame.module)?.sections ?? [];
    const hasLines = !isRuntime(frame) && mayHaveLines(sections);
    const { symbolizer } = tools;
    const module = {
      symbols: readSymbolTable(frame.module, sections, isNode(frame)),
      lines:
        hasLines && symbolizer && !closed ? openLineReader(symbolizer, frame.module, timeoutMs) : undefined,
    };
    modules.set(frame.module, module);
    return module;
  }

  async function resolve(frame: RawFrame): Promise<Frame[]> {
    const { offset } = frame;
    const { symbols, lines } = modules.get(frame.module) ?? open(frame);
    const places = (await lines?.places(offset)) ?? [];
    const found = places.length > 0 ? places : [{ function: symbols(offset), file: null, line: null }];
    return found.map(({ function: name = null, file, line }) => ({
      module: basename(frame.module),
      offset,
      function: name,
      file,
      line,
    }));
  }

  function remembered(frame: RawFrame): Promise<Frame[]> {
    const key = `${frame.offset} ${frame.module}`;
    const frames = known.get(key) ?? resolve(frame);
    known.set(key, frames);
    return frames;
  }

  return {
    async frames(raw) {
      const frames = (await Promise.all(relevantFrames(raw).slice(0, MOST_FRAMES).map(remembered))).flat();
      const unseen = [
        ...new Set(frames.flatMap(({ function: name }) => (name && !names.has(name) ? name : []))),
      ];
      const demangled = await demangle(unseen, tools.demangler, timeoutMs);
      unseen.forEach((name, at) => names.set(name, shortenName(demangled[at]!)));
      return frames.map((frame) => ({ ...frame, function: names.get(frame.function ?? '') ?? null }));
    },
    close() {
      closed = true;
      for (const { lines } of modules.values()) lines?.close();
    },
  };
}
