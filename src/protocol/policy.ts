/** What a confined process may touch. Paths are absolute and cover all that is beneath them. */
export interface Policy {
  read: string[];
  /** Folders whose names it may read, which opens no file in them. */
  list?: string[];
  write: string[];
  /** Lets it make Unix stream sockets and listen on them; with `connect`, also reach any on the machine. */
  unixSockets?: 'bind' | 'connect';
  /** Lets it send NVIDIA's `ioctl`s to the devices under `write`, and name its own threads. */
  gpu?: boolean;
  /** Uses no more of Landlock than this version has, as an older kernel would. */
  maxLandlockAbi?: number;
}
