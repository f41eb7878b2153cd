// The messages and locations of a SARIF result.
import { describeFrame } from '../frames.js';
import type { Finding, Frame, FunctionReport } from '../report.js';
import type { Sources } from '../sources.js';
import { plain } from '../text.js';

/** GitHub refuses a result with too many steps. */
const STEPS_FOR_EACH_STACK = 64;

/** In SARIF's plain text, brackets make links and braces make placeholders. */
export function message(text: string): { text: string } {
  return {
    text: plain(text)
      .replace(/(\\*)([[\]])/g, '$1$1\\$2')
      .replace(/[{}]/g, '$&$&'),
  };
}

function place(path: string, line: number | null) {
  const uri = path.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region: { startLine: Math.max(line ?? 1, 1) } };
}

export type Place = ReturnType<typeof place>;

function placeOfFrame(frame: Frame, sources: Sources): Place | undefined {
  const file = sources.fileOf(frame);
  const path = file && sources.inRepository(file);
  return path ? place(path, frame.line) : undefined;
}

/** The innermost source line in the repository, else the declaration, else package.json. */
export function primaryPlace(
  finding: Finding,
  declaredAt: FunctionReport['declaredAt'],
  sources: Sources,
): Place {
  const inSource = finding.frames.map((frame) => placeOfFrame(frame, sources)).find(Boolean);
  const declaration = declaredAt && sources.inRepository(declaredAt.file);
  return inSource ?? (declaration ? place(declaration, declaredAt.line) : place(sources.manifest(), 1));
}

/** A flow for each stack, outermost frame first. GitHub wants a file for each step, so those without one get `primary`. */
export function codeFlows(finding: Finding, primary: Place, sources: Sources): object[] {
  const step = (frame: Frame) => ({
    location: {
      physicalLocation: placeOfFrame(frame, sources) ?? primary,
      message: message(describeFrame(frame)),
    },
  });
  return [{ title: 'fault', frames: finding.frames }, ...(finding.stacks ?? [])]
    .filter(({ frames }) => frames.length > 0)
    .map(({ title, frames }) => ({
      message: message(title),
      threadFlows: [{ locations: frames.slice(0, STEPS_FOR_EACH_STACK).map(step).reverse() }],
    }));
}
