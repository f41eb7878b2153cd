import type { FuzzEvent } from '../events.js';
import { duration, roughly, titleOf } from '../../report/digest.js';
import { clip, counted } from '../../report/text.js';
import { isInteractive, styleFor } from './style.js';
import { heading, type Display } from './summary.js';

export interface Progress {
  onEvent: (event: FuzzEvent) => void;
  /** Takes the status line off the screen. */
  stop(): void;
}

type Status = Extract<FuzzEvent, { type: 'progress' }>;

const CAUSES_ANNOUNCED = 12;
const BAR = 12;
/** In a log, lines come after 10 s and then ever more rarely, up to this, so that a night stays readable. */
const LONGEST_SILENCE_SECONDS = 300;
const ERASE_LINE = '\r\x1b[2K';

/** The most telling facts first, since a narrow terminal cuts the end. */
function describe({
  stage,
  seconds,
  calls,
  entries,
  exercised,
  findings,
  suspects,
  baseline,
}: Status): string {
  if (baseline) return `baseline ${duration(seconds)}  ${baseline.done}/${baseline.of} items replayed`;
  return [
    `${stage} ${duration(seconds)}`,
    `${roughly(calls)} calls`,
    counted(findings, 'finding') + (suspects > 0 ? ` (+${suspects} to confirm)` : ''),
    `${exercised}/${entries} entries exercised`,
  ].join('  ');
}

function bar(fraction: number): string {
  const filled = Math.round(Math.min(Math.max(fraction, 0), 1) * BAR);
  return '█'.repeat(filled).padEnd(BAR, '░');
}

/** Shows a run as it goes: a line for each new cause, and a status that a terminal updates in place. */
export function showProgress(verbose: boolean, { quiet = false }: Display = {}): Progress {
  const { stdout } = process;
  // The log would tear an updating line.
  const live = isInteractive(stdout) && !verbose;
  const causes = new Set<string>();
  let status = '';
  let logged = { stage: 'search', seconds: 0 };

  const say = (line: string) => stdout.write(live ? `${ERASE_LINE}${line}\n${status}` : `${line}\n`);

  function onStatus(event: Status): void {
    const style = styleFor(stdout);
    if (live) {
      status = style.line(
        ' ',
        ['cyan', bar(event.baseline ? event.baseline.done / event.baseline.of : event.fraction)],
        ' ',
        describe(event),
      );
      stdout.write(ERASE_LINE + status);
      return;
    }
    const silence = Math.min(Math.max(event.baseline ? 2 : 10, logged.seconds / 2), LONGEST_SILENCE_SECONDS);
    if (event.stage !== logged.stage) logged = event;
    if (event.seconds - logged.seconds < silence) return;
    logged = event;
    say(style.line(['dim', ` ${describe(event)}`]));
  }

  function onEvent(event: FuzzEvent): void {
    const style = styleFor(stdout);
    if (event.type === 'start') say(heading(style, event.target, event.entries, event.seed));
    if (event.type === 'progress') onStatus(event);
    if (quiet) return;
    if (event.type === 'finding' && event.finding.state === 'new' && !causes.has(event.finding.group)) {
      const { finding } = event;
      causes.add(finding.group);
      if (causes.size <= CAUSES_ANNOUNCED) {
        say(
          style.line(
            ' ',
            ['red', 'found'],
            ' ',
            ['bold', clip(finding.function, 60)],
            '  ',
            clip(titleOf(finding), 200),
          ),
        );
      } else if (causes.size === CAUSES_ANNOUNCED + 1) {
        say(style.line(['dim', ' further causes go to the report']));
      }
    }
  }

  // However the process ends, the shell's prompt gets a clean line.
  const stop = () => {
    if (status) stdout.write(ERASE_LINE);
    status = '';
    process.off('exit', stop);
  };
  process.on('exit', stop);
  return { onEvent, stop };
}
