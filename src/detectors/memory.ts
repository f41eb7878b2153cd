import { guards } from './guards.js';
import { leaks } from './leaks.js';
import { sanitizers } from './sanitizers.js';
import type { Recogniser } from './scene.js';
import { uninitialised } from './uninitialised.js';

/** These come before the recognisers of exits and last words, which know less about the same deaths. */
export const MEMORY_RECOGNISERS: Recogniser[] = [guards, uninitialised, leaks, sanitizers];
