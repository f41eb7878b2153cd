import type { Reproducer } from '../protocol/reproducer.js';
import { inFreshNode } from './attempt.js';
import type { Fault } from './verdict.js';

/** Faults of a kernel whose file and line memcheck can tell. */
const SANITIZER_PLACES = ['cuda-illegal-address', 'cuda-misaligned-address', 'cuda-trap', 'cuda-overrun'];

/** A fault of a kernel, with its place as compute-sanitizer tells it. Any other stays as it is. */
export async function withDevicePlace(fault: Fault, reproducer: Reproducer): Promise<Fault> {
  const { program, outcome } = fault;
  const { diagnosis } = outcome;
  if (!SANITIZER_PLACES.includes(diagnosis.kind) || diagnosis.devicePlace) return fault;
  const sanitized = await inFreshNode(reproducer, {
    ...program,
    watch: { ...program.watch, device: 'memcheck' },
  });
  const devicePlace = sanitized?.diagnosis.devicePlace;
  return { ...fault, outcome: { ...outcome, diagnosis: { ...diagnosis, devicePlace } } };
}
