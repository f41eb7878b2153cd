import type { ProbeFiles } from '../probe/locate.js';
import type { Policy } from '../../protocol/policy.js';

/** The launcher's status when it could not confine or start Node. It gives the reason on stderr. */
export const LAUNCHER_FAILED = 125;

/** Starts a confined Node, whose script must call the probe's `finishConfinement` before any addon code. */
export function confinedCommand(
  probe: ProbeFiles,
  policy: Policy,
  nodeArgs: string[],
): { file: string; args: string[] } {
  const options = [
    ...policy.read.flatMap((path) => ['--read', path]),
    ...(policy.list ?? []).flatMap((path) => ['--list', path]),
    ...policy.write.flatMap((path) => ['--write', path]),
    ...(policy.unixSockets ? ['--unix-sockets', policy.unixSockets] : []),
    ...(policy.gpu ? ['--gpu', 'yes'] : []),
    ...(policy.maxLandlockAbi ? ['--max-landlock-abi', String(policy.maxLandlockAbi)] : []),
  ];
  return { file: probe.launcher, args: [...options, '--', process.execPath, ...nodeArgs] };
}
