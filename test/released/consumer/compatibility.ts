// Compares a released type with today's. Each check gives `never`, or else the path of what is wrong.

type Opaque =
  | number
  | boolean
  | null
  | undefined
  | ((...args: never[]) => unknown)
  | AbortSignal
  | ReadonlyMap<unknown, unknown>;

/** Of a union of events, the one with the same `type`. */
type Counterpart<Released, Today> = Released extends { type: infer Type }
  ? Extract<Today, { type: Type }>
  : Exclude<Extract<Today, object>, unknown[]>;

type LostFields<Released, Today, Path extends string> = [Today] extends [never]
  ? Path
  : {
      [Key in keyof Released & string]: Key extends keyof Today
        ? Lost<Released[Key], Today[Key], `${Path}.${Key}`>
        : `${Path}.${Key}`;
    }[keyof Released & string];

/** The fields and the words of unions that are gone. Assignability alone misses a lost word or optional field. */
type Lost<Released, Today, Path extends string> = Released extends Opaque
  ? never
  : Released extends string
    ? Released extends Today
      ? never
      : `${Path}: ${Released}`
    : Released extends (infer Item)[]
      ? Lost<Item, Extract<Today, unknown[]>[number], `${Path}[]`>
      : Released extends object
        ? LostFields<Released, Counterpart<Released, Today>, Path>
        : never;

export type Input<Released, Today> =
  Lost<Released, Today, ''> | ([Released] extends [Today] ? never : 'takes less than it did');

export type Result<Released, Today> =
  Lost<Released, Today, ''> | ([Today] extends [Released] ? never : 'gives what it did not');

/** Compiles only if the check found nothing. */
export type Holds<Problem extends never> = Problem;
