import type { WorkerEvent } from '../../distributed/queue/events.js';
import { counted } from '../../../report/text.js';
import { addOptions, givenOptions, type Register } from '../command.js';
import { print, styleFor, type Span } from '../style.js';

function describe(event: WorkerEvent): Span {
  if (event.type === 'waiting') return `waiting for work at ${event.redis}`;
  if (event.type === 'problem') return ['yellow', event.message];
  const run = `run ${event.campaign.slice(0, 8)}`;
  if (event.type === 'refused') return ['red', `refused ${run}: ${event.reason}`];
  return event.type === 'joined' ? `joined ${run}` : `left ${run} after ${counted(event.tasks, 'task')}`;
}

export const workerCommand: Register = (program, context) => {
  const command = program.command('worker').allowExcessArguments(false);
  addOptions(command, 'worker')
    .description('take work from a queue, until interrupted')
    .argument('[target]', "this machine's copy of what the run fuzzes")
    .action(async (target: string | undefined) => {
      const library = await context.library();
      const onEvent = (event: WorkerEvent) => print([styleFor(process.stdout).whole(' ', describe(event))]);
      await library.work({ ...givenOptions(command), target }, { onEvent, signal: context.interruption() });
    });
};
