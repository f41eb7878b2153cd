/** A problem that the user can fix. Its message is shown as it is, with no stack, and the status is 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}
