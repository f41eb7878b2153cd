import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { scratch } from './scratch.js';

export const PASSWORD = 'hunter2-in-the-url';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export type RedisServer = Awaited<ReturnType<typeof startRedis>>;

/** A redis-server on loopback that stores nothing. */
export async function startRedis(port?: number) {
  port ??= await freePort();
  const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--requirepass', PASSWORD];
  const server = spawn('redis-server', args, { cwd: scratch(), stdio: ['ignore', 'pipe', 'inherit'] });
  await new Promise((resolve, reject) => {
    let log = '';
    server.stdout.on('data', (text) => /ready to accept/i.test((log += text)) && resolve(undefined));
    server.on('error', reject).on('exit', () => reject(new Error(`redis-server ended:\n${log}`)));
  });
  const exited = once(server, 'exit');
  const env = { ...process.env, REDISCLI_AUTH: PASSWORD };
  return {
    port,
    url: `redis://:${PASSWORD}@127.0.0.1:${port}`,
    command: (...words: string[]) =>
      spawnSync('redis-cli', ['-h', '127.0.0.1', '-p', String(port), ...words], {
        env,
        encoding: 'utf8',
      }).stdout.trim(),
    async stop() {
      server.kill('SIGKILL');
      await exited;
    },
  };
}
