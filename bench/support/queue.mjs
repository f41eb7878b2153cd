// A Redis server on loopback and one worker, for as long as a measurement takes.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Missing, ROOT, inScratch } from './places.mjs';
import { start } from './process.mjs';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return String(port);
}

async function printed(run, pattern, name) {
  const failure = run.ended.then(() => run.output, String);
  while (!pattern.test(run.output)) {
    const said = await Promise.race([failure, new Promise((resolve) => setTimeout(resolve, 20))]);
    if (said !== undefined) throw new Missing(`${name} did not start:\n${said}`);
  }
}

export function withQueue(target, use) {
  return inScratch(async (cwd) => {
    const port = await freePort();
    const url = `redis://127.0.0.1:${port}`;
    const started = [start('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], { cwd })];
    try {
      await printed(started[0], /ready to accept/i, 'redis-server');
      const args = [join(ROOT, 'dist/cli.js'), 'worker', target, '--redis', url, '--jobs', '1'];
      started.unshift(start(process.execPath, args, { cwd }));
      await printed(started[0], /waiting/i, 'The worker');
      return await use(url);
    } finally {
      for (const { child, ended } of started) {
        child.kill('SIGINT');
        await ended.catch(() => undefined);
      }
    }
  });
}
