import type { Frame } from './report.js';
import { counted } from './text.js';

/** `Decoder::Row (src/decoder.cc:88)`, or as much of it as is known. */
export function describeFrame({ module, offset, function: name, file, line }: Frame): string {
  const place =
    file === null ? `${module}+0x${offset.toString(16)}` : file + (line === null ? '' : `:${line}`);
  return name === null ? place : `${name} (${place})`;
}

const LIBRARY_FILE = /^\/rustc\/|\/\.cargo\/|^\/usr\/|\/include\/(node|c\+\+)\/|\/(napi(-inl)?|nan\w*)\.h$/;
const LIBRARY_FUNCTION = /^<?(std|core|alloc|panic_\w+|Napi|Nan|v8|__\w+)::|^(__|rust_)/;

/** Unlike the rest of /usr, /usr/src is where containers often build the addon itself. */
export function isLibraryFile(file: string): boolean {
  return LIBRARY_FILE.test(file.replace(/^\/usr\/src\//, '/'));
}

/** Whether it lies in a standard library or a binding layer, as far as names tell. */
export function isLibraryFrame({ file, function: name }: Frame): boolean {
  return LIBRARY_FILE.test(file ?? '') || LIBRARY_FUNCTION.test(name ?? '');
}

/** The innermost frame that the addon's maintainer wrote, as far as names tell. */
export function blamedFrame(frames: Frame[]): Frame | undefined {
  const inAddon = frames.filter(({ module }) => module.endsWith('.node'));
  return inAddon.find((frame) => !isLibraryFrame(frame)) ?? inAddon[0] ?? frames.at(-1);
}

/** A line for each of the innermost `depth` frames. */
export function stackLines(frames: Frame[], depth = Infinity): string[] {
  const lines = frames.slice(0, depth).map((frame) => `at ${describeFrame(frame)}`);
  return frames.length > depth ? [...lines, `… ${counted(frames.length - depth, 'more frame')}`] : lines;
}
