import os from 'node:os';
import { detectorNames } from '../../detect/checks/registry.js';
import type { ExecutorConfig } from '../../executor/executor-config.js';
import type { Environment } from '../../report/report.js';
import { hashOfFile } from '../../support/file-hash.js';
import { textOrNothing } from '../../support/files.js';
import { VERSION } from '../../support/version.js';
import { hostLibc } from '../../target/libc.js';

const DISPATCHED_ON = /^(ssse3|sse4_[12]|avx2?|avx512(f|bw|vl)|fma|bmi2|aes|sha_ni|asimd|sve2?|sha2)$/;

function describeLibc(): string | null {
  const report = process.report as NodeJS.ProcessReport & { excludeNetwork: boolean };
  const { excludeNetwork } = report;
  // Otherwise the report looks up the name of each open socket's peer.
  report.excludeNetwork = true;
  const { header } = report.getReport() as { header: { glibcVersionRuntime?: string } };
  report.excludeNetwork = excludeNetwork;
  if (header.glibcVersionRuntime) return `glibc ${header.glibcVersionRuntime}`;
  return hostLibc() ?? null;
}

/** What a reader needs to tell why a crash occurs on one machine only. It names no host or user. */
export function describeEnvironment(
  run: Pick<Environment, 'sandbox' | 'probe' | 'detectors'> & { binaries: string[] },
): Environment {
  const features = /^(?:flags|Features)\s*: (.*)/m.exec(textOrNothing('/proc/cpuinfo'))?.[1] ?? '';
  return {
    bindingFuzz: VERSION,
    node: process.version,
    os: `${os.type()} ${os.release()}`,
    arch: process.arch,
    libc: describeLibc(),
    cpu: os.cpus()[0]?.model.trim() ?? 'unknown',
    cpuFeatures: features.split(' ').filter((feature) => DISPATCHED_ON.test(feature)),
    binaries: run.binaries.map((path) => ({ path, sha256: hashOfFile(path) })),
    sandbox: run.sandbox,
    probe: run.probe,
    detectors: run.detectors,
  };
}

export function environmentOf(config: ExecutorConfig, binaries: string[]): Environment {
  const environment = describeEnvironment({
    sandbox: config.sandbox !== undefined,
    probe: config.host.probe,
    detectors: ['signals', ...config.techniques, ...detectorNames(config)],
    binaries,
  });
  const gpu = config.cuda?.gpu;
  return gpu ? { ...environment, gpu: { name: gpu.name, driver: gpu.driver } } : environment;
}
