// V8 cannot see what native objects weigh, so a loop may make them much faster than it collects them.
const GROWTH = { mostBytes: 96 << 20, everyMs: 8 };

/** Reading it takes a descriptor, and the addon may have used them all. */
function residentBytes(): number {
  try {
    return process.memoryUsage.rss();
  } catch {
    return Infinity;
  }
}

/** Gives a function that tells whether the process has grown by much since now. */
export function watchGrowth(): (now: number) => boolean {
  const most = residentBytes() + GROWTH.mostBytes;
  let next = 0;
  return (now) => {
    if (now < next) return false;
    next = now + GROWTH.everyMs;
    return residentBytes() >= most;
  };
}
