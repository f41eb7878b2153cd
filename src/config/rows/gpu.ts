import * as forms from '../forms.js';
import { RUN, type OptionRow } from './row.js';

export const GPU_ROWS: OptionRow[] = [
  {
    key: 'gpu',
    flag: '--gpu <n>',
    help: 'index of the GPU to use',
    commands: RUN,
    field: 'gpu',
    form: forms.wholeNumber(0, 1023),
  },
  {
    key: 'gpuMemory',
    flag: '--gpu-memory <size>',
    help: 'device memory limit for each child',
    default: '1g',
    commands: RUN,
    field: 'gpuMemoryBytes',
    form: forms.size(1),
  },
  {
    key: 'requireGpu',
    flag: '--require-gpu',
    help: 'give status 2 when there is no usable GPU',
    commands: RUN,
    field: 'requireGpu',
    form: forms.boolean,
    choose: () => false,
  },
  {
    key: 'cudaSanitizer',
    flag: '--cuda-sanitizer <tool>',
    help: 'run under compute-sanitizer: memcheck, racecheck or initcheck',
    commands: RUN,
    field: 'cudaSanitizer',
    form: forms.oneOf('memcheck', 'racecheck', 'initcheck'),
  },
];
