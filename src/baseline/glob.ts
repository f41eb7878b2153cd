import picomatch from 'picomatch';

export function matcherOf(globs: string[]): (name: string) => boolean {
  const matches = picomatch(globs, { dot: true, bash: true });
  return (name) => globs.includes(name) || matches(name);
}
