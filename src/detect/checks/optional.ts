// One line registers a check.
export { deviceGuards } from './device-guards/check.js';
export { guardedArguments } from './guarded-arguments/check.js';
export { guardedHeap } from './guarded-heap/check.js';
export { leaks } from './leaks/check.js';
export { schedules } from './schedules/check.js';
export { uninitialised } from './uninitialised/check.js';
