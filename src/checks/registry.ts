import { guards } from './memory/guard-faults.js';
import { leaks } from './leaks/check.js';
import { sanitizers } from './sanitizer/check.js';
import type { Recogniser } from '../crash/crash-log.js';
import { uninitialised } from './uninitialised/check.js';

/** These come before the recognisers of exits and last words, which know less about the same crashes. */
export const MEMORY_RECOGNISERS: Recogniser[] = [guards, uninitialised, leaks, sanitizers];
