import { hostLibc } from '../../target/libc.js';

export const LAUNCHER = 'launcher';

/** The name of this machine's folder under prebuilds/, such as `linux-x64-glibc`. */
export function platformName(): string {
  return `${process.platform}-${process.arch}-${hostLibc() ?? 'unknown'}`;
}
