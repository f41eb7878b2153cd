import { type Pattern, refusal, takesNumber } from '../pattern.js';

/** Settings from a file that may be missing, or that the sandbox may refuse. The addon does without them. */
export const optionalFile: Pattern = ({ random, name: n, slip, helper }) => {
  const [file, mode] = random.pick([
    ['missing.txt', 'r'],
    ['settings.txt', 'r'],
    ['settings.txt', 'r+'],
  ]);
  return {
    exports: ['Level', 'Label', 'Byte'],
    code: `
static const char* const ${n}Labels[4] = {"low", "middle", NULL, "high"};

${helper} int ${n}Setting(void) {
  FILE* file = fopen(PROJECT "/${file}", "${mode}");
  if (!file) return 0;
  int setting = fgetc(file);
  fclose(file);
  return setting;
}

FUNCTION(${n}Level) { return number(env, ${n}Setting()); }

FUNCTION(${n}Label) {
  ${takesNumber('level')}
  int setting = ${n}Setting();
  const char* label = ${n}Labels[level % 4];
  ${slip(refusal('null dereference', 'label == NULL', 'no such level'))}
  return number(env, setting + label[0]);
}

FUNCTION(${n}Byte) {
  ${takesNumber('offset')}
  int descriptor = open(PROJECT "/settings.txt", O_RDONLY);
  if (descriptor < 0) return fail(env, "there are no settings");
  uint8_t byte;
  if (pread(descriptor, &byte, 1, offset) != 1) {
    ${slip({ kind: 'leaked descriptor', sound: 'close(descriptor);' })}
    return fail(env, "past the end");
  }
  close(descriptor);
  return number(env, byte);
}`,
  };
};
