// A line for each cause that tells it from the others. Nothing here is escaped yet.
import { groupBy, someOf, titleOf, type Group } from './digest.js';
import { blamedFrame, describeFrame } from './frames.js';
import type { Finding } from './report.js';
import { clip } from './text.js';

const TITLE = 140;

function placeOf({ frames }: Finding): string {
  const frame = blamedFrame(frames);
  return frame ? ` at ${describeFrame(frame)}` : '';
}

/** The entries and the fault. Where that is the same for two causes, also the place, and then the id. */
export function headlinesOf(causes: Group<Finding>[]): string[] {
  const details = [placeOf, ({ id }: Finding) => ` (${id})`];
  const brief = causes.map(
    (cause) =>
      `${someOf(
        cause.map((one) => clip(one.function, 60)),
        3,
      )}: ${clip(titleOf(cause[0]), TITLE)}`,
  );
  return details.reduce((headlines, detailOf) => {
    const alike = groupBy(headlines, String);
    return headlines.map((text, at) =>
      alike.get(text)!.length > 1 ? text + detailOf(causes[at]![0]) : text,
    );
  }, brief);
}
