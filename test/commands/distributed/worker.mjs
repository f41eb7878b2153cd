// A worker whose tasks double a number. It prints its events, and each task as it starts.
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { serveQueue } from '../../../dist/commands/distributed/queue/worker.js';

const [url, hash, temper] = process.argv.slice(2);
const say = (event) => console.log(JSON.stringify(event));
const interruption = new AbortController();
process.on('SIGINT', () => interruption.abort());
const taskSchema = z.object({ n: z.number(), ballast: z.string().optional() });

await serveQueue({
  url,
  jobs: 2,
  binaries: () => [hash],
  signal: interruption.signal,
  onEvent: say,
  open: ({ factor }) => ({
    parseTask: (data) => taskSchema.parse(data),
    async run({ n, ballast }) {
      say({ type: 'started', n });
      await setTimeout(temper === 'stuck' ? 1e6 : 20);
      if (n < 0) throw new Error('a negative number');
      return { product: n * factor, ballast };
    },
    close: () => say({ type: 'closed' }),
  }),
});
