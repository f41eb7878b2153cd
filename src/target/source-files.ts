/** Whether the name is that of source code which a native binary may be compiled from. */
export const isNativeSource = (file: string): boolean =>
  /\.(c|cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|inc|inl|ipp|tcc|cu|cuh|rs|zig|go|mm?|s|asm)$/i.test(file);
