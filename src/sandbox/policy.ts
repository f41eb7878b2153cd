/** What a confined process may touch. Paths are absolute and cover all that is beneath them. */
export interface Policy {
  read: string[];
  write: string[];
}
