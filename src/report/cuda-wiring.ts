// The words for whether entries get as far as CUDA.
import type { CudaWiring, FunctionReport, Report } from './report.js';

const WORDS: Record<CudaWiring['verdict'], string> = {
  reached: 'reached CUDA',
  'not-reached': 'did not reach CUDA',
  deprecated: 'deprecated',
};

export const wiringOf = ({ cuda }: FunctionReport): string => (cuda ? WORDS[cuda.verdict] : '');

export const hasWiring = ({ functions }: Pick<Report, 'functions'>): boolean =>
  functions.some(({ cuda }) => cuda);

/** `41 reached CUDA, 20 did not reach CUDA, 3 deprecated`. Empty for a run that could not tell. */
export const wiringLine = ({ functions }: Report): string =>
  Object.entries(WORDS)
    .flatMap(([verdict, words]) => {
      const count = functions.filter(({ cuda }) => cuda?.verdict === verdict).length;
      return count > 0 ? `${count} ${words}` : [];
    })
    .join(', ');
