import { type Pattern, refusal, takesNumber } from '../pattern.js';

/** Arithmetic and tables, with mistakes of one kind on several lines of a function, and in a helper. */
export const numbers: Pattern = ({ random, name: n, slip, helper }) => {
  const takesTwo = `ARGUMENTS(2);
  uint32_t left, right;
  if (!get_uint(env, argv[0], &left) || !get_uint(env, argv[1], &right)) return NULL;`;
  const asserted = (when: string) =>
    slip({ ...refusal('assertion', when, 'out of range'), wrong: `assert(!(${when}));` });
  const lookUp = (variable: string, index: string) => `const char* ${variable} = ${n}Units[${index} % 4];
  ${slip(refusal('null dereference', `${variable} == NULL`, 'no such unit'))}
  sum += ${variable}[${random.below(2)}];`;
  return {
    exports: ['Ratio', 'Clamp', 'Convert', 'Share', 'Rest'],
    code: `
static const char* const ${n}Units[4] = {"mm", "cm", "km", NULL};

FUNCTION(${n}Ratio) {
  ${takesTwo}
  ${slip(refusal('division', 'left == 0', 'expected a width'))}
  volatile uint32_t across = 4096 / left;
  ${slip(refusal('division', 'right == 0', 'expected a height'))}
  return number(env, across + 2160 % right);
}

FUNCTION(${n}Clamp) {
  ${takesTwo}
  ${asserted('left > 100000')}
  ${asserted('right > 100000')}
  return number(env, left < right ? left : right);
}

FUNCTION(${n}Convert) {
  ${takesTwo}
  volatile int sum = 0;
  ${lookUp('from', 'left')}
  ${lookUp('to', 'right')}
  return number(env, sum);
}

${helper} napi_value ${n}Divide(napi_env env, uint32_t whole, uint32_t parts) {
  ${slip(refusal('division', 'parts == 0', 'expected some parts'))}
  return number(env, whole / parts);
}

FUNCTION(${n}Share) {
  ${takesNumber('parts')}
  return ${n}Divide(env, 1000, parts);
}

FUNCTION(${n}Rest) {
  ${takesTwo}
  return ${n}Divide(env, left, right % 8);
}`,
  };
};
