/** An exact decimal number. Reads give one only where a `number` would lose digits. */
export class Decimal {
  constructor(number: string | number | bigint | Decimal);
  /** The digits, with no exponent and no needless zeros. */
  readonly text: string;
  toString(): string;
  /** Throws a `RangeError` unless a `number` has the same digits. */
  valueOf(): number;
}

export class MonotableError extends Error {
  private constructor();
  /** Such as "stale_revision". Test this, and not the message. */
  readonly code: string;
  /** Whether the same call can safely be made again, and may then succeed. */
  readonly retryable: boolean;
  readonly entity?: string;
  /** A path such as `lines[2].quantity`. */
  readonly field?: string;
  readonly awsType?: string;
  readonly requestId?: string;
  /** For `read_budget_exceeded`: where to go on. */
  readonly cursor?: string;
  /** In a transaction, the position of the command that failed. */
  readonly commandIndex?: number;
  /** For `incomplete`: the inputs that failed, and the first that was never tried. */
  readonly unfinished: { index: number; error: MonotableError }[];
  readonly stoppedAt?: number;
}

declare const brand: unique symbol;

/** A test of a value of type `T`, or of an item. */
export interface Test<out T> {
  readonly [brand]: { test: T };
}
/** A value that DynamoDB works out. */
export interface Computed<out T> {
  readonly [brand]: { computed: T };
}
/** Another field of the same item. */
export interface Field {
  readonly [brand]: { test: never; computed: never };
}
/** Tests of, or changes to, the members of a structure, map or list. */
export interface Inside<out T> {
  readonly [brand]: { inside: T };
}

type Numeric = number | bigint | Decimal;
type Scalar = string | Numeric | boolean | Uint8Array | Date | ReadonlySet<unknown>;
type Members<T> = unknown extends T
  ? Record<string, unknown>
  : T extends Scalar
    ? never
    : T extends readonly (infer Element)[]
      ? Record<number, Element>
      : T;
type Holding<T> = T extends ReadonlySet<infer Element> | readonly (infer Element)[]
  ? { element: Element }
  : T extends string
    ? { element: string } | { prefix: string }
    : T extends Uint8Array
      ? { prefix: Uint8Array }
      : never;
type Widened<T> = T extends number | bigint ? Numeric : T;
type Tested<T> =
  | Widened<T>
  | null
  | Field
  | Test<Widened<T> | Holding<T> | null | Inside<Where<Members<T>>>>
  | Inside<Where<Members<T>>>;

/** Each field must equal its value, be absent for `null`, or pass its test. */
export type Where<Fields> = Fields extends unknown
  ? { [Name in keyof Fields]?: Tested<Exclude<Fields[Name], undefined>> }
  : never;
export type Condition<Fields> = Where<Fields> | Test<Where<Fields>>;

export function ne<const T>(value: T | Field): Test<T>;
export function lt<const T>(value: T | Field): Test<T>;
export function le<const T>(value: T | Field): Test<T>;
export function gt<const T>(value: T | Field): Test<T>;
export function ge<const T>(value: T | Field): Test<T>;
export function between<const T>(low: T | Field, high: T | Field): Test<T>;
export function oneOf<const T>(...choices: T[]): Test<T>;
export function beginsWith<T extends string | Uint8Array>(prefix: T): Test<{ prefix: T }>;
/** A string has this part, or a set or list this element. */
export function contains<const T>(part: T): Test<{ element: T }>;
export function exists(): Test<never>;
export function size(test: number | Test<number>): Test<never>;
export function not<T = never>(test: NoInfer<T | Test<T> | Field>): Test<T>;
export function allOf<T = never>(...tests: NoInfer<T | Test<T> | Field>[]): Test<T>;
export function anyOf<T = never>(...tests: NoInfer<T | Test<T> | Field>[]): Test<T>;
export function inside<T = never>(members: NoInfer<T>): Inside<T>;
export function field(name: string, ...steps: (string | number)[]): Field;
export function plus(left: Numeric | Field, right: Numeric | Field): Computed<number>;
export function minus(left: Numeric | Field, right: Numeric | Field): Computed<number>;
export function ifAbsent<const T>(value: T | Field): Computed<T>;

type Assigned<Fields> = Fields extends unknown
  ? {
      [Name in keyof Fields]?:
        | Fields[Name]
        | Field
        | Computed<Fields[Name]>
        | Inside<Assigned<Members<NonNullable<Fields[Name]>>>>;
    }
  : never;
type Part<T, Kind> = unknown extends T ? unknown : Extract<T, Kind>;
type Parts<Fields, Kind> = Fields extends unknown
  ? {
      [Name in keyof Fields]?:
        Part<Fields[Name], Kind> | Inside<Parts<Members<NonNullable<Fields[Name]>>, Kind>>;
    }
  : never;
type Several = ReadonlySet<unknown> | readonly unknown[];

export interface Changes<Fields> {
  set?: Assigned<Fields>;
  /** Adds to a number, to a set, or to the end of a list. */
  add?: Parts<Fields, Numeric | Several>;
  prepend?: Parts<Fields, readonly unknown[]>;
  /** Takes members out of a set. */
  discard?: Parts<Fields, Several>;
  /** Fields, or paths within them. */
  remove?: readonly (keyof Fields | readonly [keyof Fields, ...(string | number)[]])[];
}

export interface Usage {
  requests?: number;
  retries?: number;
  readUnits?: number;
  writeUnits?: number;
  itemsRead?: number;
  hedges?: number;
  cacheHits?: number;
  /** How many items' cascades or copies were left for `settle`. */
  unsettled?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** In milliseconds, retries included. */
  timeout?: number;
  /** The call adds what it cost to this object. */
  usage?: Usage;
}
export interface BulkOptions extends CallOptions {
  concurrency?: number;
  /** Capacity units a second. */
  capacity?: number;
}
export interface OnceOptions {
  idempotencyKey?: string;
  exactlyOnce?: boolean;
}

/** What `monotable generate typescript` says of an entity. */
export interface EntityTypes {
  item: any;
  /** What a create or put takes. */
  input: any;
  key: any;
  /** The key, or a unique field with its scope. */
  lookup: any;
  /** The fields that an update can change. */
  changeable: any;
  query: any;
  bound: any;
  index: any;
  /** The parent by each link. */
  parents: any;
}
export interface PatternTypes {
  item: any;
  input: any;
  key: any;
  changeable: any;
  bound: any;
  parents: any;
  gives: "page" | "item" | "count";
}
export interface SchemaTypes {
  entities: Record<string, EntityTypes>;
  patterns: Record<string, PatternTypes>;
}

export interface Page<Item> {
  items: Item[];
  /** Absent on the last page. */
  cursor?: string;
  backCursor?: string;
  undecodable?: { key: Record<string, unknown>; error: MonotableError }[];
}

type FieldName<Item> = Item extends unknown ? keyof Item : never;
type Chosen<Item, Name extends PropertyKey> = [Name] extends [never]
  ? Item
  : Item extends unknown
    ? Pick<Item, (Name | "_type") & keyof Item> & { _partial: true }
    : never;
type Found<T extends Readable, Name extends PropertyKey, Link extends keyof T["parents"]> = [
  Link,
] extends [never]
  ? Chosen<T["item"], Name>
  : T["item"] & { _parent?: T["parents"][Link] };
type Readable = Pick<EntityTypes, "item" | "input" | "changeable" | "parents">;

interface Bounds<Bound> {
  atLeast?: Bound;
  atMost?: Bound;
  greaterThan?: Bound;
  lessThan?: Bound;
  beginsWith?: string | Uint8Array;
  reverse?: boolean;
}
interface MatchOptions<T extends Readable> {
  where?: Condition<T["input"]>;
  limit?: number;
}
interface ReadOptions<T extends Readable> extends MatchOptions<T>, CallOptions {
  cursor?: string;
  consistent?: boolean;
  readBudget?: number;
}
interface Choice<Name, Link> {
  select?: readonly Name[];
  /** Gives each item its parent by this link, as `_parent`. */
  parent?: Link;
}
interface PageOptions {
  /** Reads the page before this cursor. */
  before?: string;
  listUndecodable?: boolean;
}
type Arguments<Key extends unknown[], Options> = [...Key, options?: Options];

/** A query, scan or pattern. `Key` is the arguments before the options. */
export interface Search<T extends Readable, Key extends unknown[], More> {
  /** Reads page after page, as the items are asked for. */
  iterate<Name extends FieldName<T["item"]> = never, Link extends keyof T["parents"] = never>(
    ...given: Arguments<Key, ReadOptions<T> & Choice<Name, Link> & More>
  ): AsyncGenerator<Found<T, Name, Link>, void>;
  count(...given: Arguments<Key, ReadOptions<T> & More>): Promise<number>;
  updateAll(
    ...given: Arguments<Key, Changes<T["changeable"]> & MatchOptions<T> & BulkOptions & More>
  ): Promise<number>;
  deleteAll(...given: Arguments<Key, MatchOptions<T> & BulkOptions & More>): Promise<number>;
}
export interface Read<T extends Readable, Key extends unknown[], More> extends Search<
  T,
  Key,
  More
> {
  <Name extends FieldName<T["item"]> = never, Link extends keyof T["parents"] = never>(
    ...given: Arguments<Key, ReadOptions<T> & PageOptions & Choice<Name, Link> & More>
  ): Promise<Page<Found<T, Name, Link>>>;
}

type PatternKey<Key> = Record<string, never> extends Key ? [key?: Key] : [key: Key];
export type Pattern<T extends PatternTypes> = "page" extends T["gives"]
  ? Read<T, PatternKey<T["key"]>, Bounds<T["bound"]>>
  : T["gives"] extends "item"
    ? (
        key: T["key"],
        options?: CallOptions & Cached & { consistent?: boolean },
      ) => Promise<T["item"] | undefined>
    : Search<T, PatternKey<T["key"]>, Bounds<T["bound"]>> &
        Search<T, PatternKey<T["key"]>, Bounds<T["bound"]>>["count"];

/** A get or write that has not been sent. In a transaction or batch it gives `Result`. */
export interface Command<out Result> {
  readonly [brand]: { result: Result };
}

type WriteOptions<T extends EntityTypes> = { when?: Condition<T["input"]> };
type UpdateOptions<T extends EntityTypes, Fields> = WriteOptions<T> &
  Changes<Fields> & {
    /** A JSON merge patch, and the only fields that it may change. */
    patch?: string | object;
    patchable?: readonly (keyof Fields)[];
  };
type GetOptions<Name> = { consistent?: boolean; select?: readonly Name[] };
/** Accepts an item from the cache that is up to this many milliseconds old. */
type Cached = { maxAge?: number };
type Sent = CallOptions & OnceOptions;
type Many<T> = Iterable<T> | AsyncIterable<T>;

export interface Entity<T extends EntityTypes> {
  get<Name extends keyof T["item"] = never>(
    key: T["lookup"],
    options?: GetOptions<Name> & CallOptions & Cached,
  ): Promise<Chosen<T["item"], Name> | undefined>;
  create(item: T["input"], options?: WriteOptions<T> & Sent): Promise<T["item"]>;
  put(item: T["input"], options?: WriteOptions<T> & Sent): Promise<T["item"]>;
  put(
    item: T["input"],
    options: WriteOptions<T> & Sent & { returnOld: true },
  ): Promise<T["item"] | undefined>;
  replace(item: T["input"], options?: WriteOptions<T> & Sent): Promise<T["item"]>;
  /** Reads the item, lets `change` edit it or return another, and writes it; again if another writer came between. */
  modify(
    key: T["key"],
    change: (item: T["item"]) => unknown,
    options?: WriteOptions<T> & Sent,
  ): Promise<T["item"]>;
  update(
    key: T["key"],
    options: UpdateOptions<T, T["changeable"]> & Sent & { returnOld?: boolean },
  ): Promise<T["item"]>;
  upsert(key: T["key"], options: UpdateOptions<T, T["changeable"]> & Sent): Promise<T["item"]>;
  /** An update that may change the primary key. */
  move(
    key: T["key"],
    options: UpdateOptions<T, T["changeable"] & T["key"]> & Sent,
  ): Promise<T["item"]>;
  /** Gives an item only with `returnOld`. */
  delete(
    key: T["key"],
    options?: WriteOptions<T> & Sent & { mustExist?: boolean; returnOld?: boolean },
  ): Promise<T["item"] | undefined>;

  getAll(
    keys: Many<T["key"]>,
    options?: BulkOptions & { consistent?: boolean },
  ): Promise<(T["item"] | undefined)[]>;
  putAll(items: Many<T["input"]>, options?: BulkOptions): Promise<number>;
  createAll(items: Many<T["input"]>, options?: BulkOptions): Promise<number>;
  deleteAll(keys: Many<T["key"]>, options?: BulkOptions): Promise<number>;

  query: Read<T, [key: T["query"]], Bounds<T["bound"]> & { index?: T["index"] }>;
  scan: Read<T, [], { index?: T["index"]; segments?: number; segment?: number }>;
}

export interface Commands<T extends EntityTypes> {
  get<Name extends keyof T["item"] = never>(
    key: T["key"],
    options?: GetOptions<Name>,
  ): Command<Chosen<T["item"], Name> | undefined>;
  create(item: T["input"], options?: WriteOptions<T>): Command<T["item"]>;
  put(item: T["input"], options?: WriteOptions<T>): Command<T["item"]>;
  replace(item: T["input"], options?: WriteOptions<T>): Command<T["item"]>;
  update(key: T["key"], options: UpdateOptions<T, T["changeable"]>): Command<undefined>;
  upsert(key: T["key"], options: UpdateOptions<T, T["changeable"]>): Command<undefined>;
  move(key: T["key"], options: UpdateOptions<T, T["changeable"] & T["key"]>): Command<undefined>;
  delete(key: T["key"], options?: WriteOptions<T> & { mustExist?: boolean }): Command<undefined>;
  /** Requires the item to pass `when`, and to exist unless `mustExist` is false. */
  check(key: T["key"], options?: WriteOptions<T> & { mustExist?: boolean }): Command<undefined>;
}

type Results<List> = {
  -readonly [Position in keyof List]: List[Position] extends Command<infer Result> ? Result : never;
};

export type Change<S extends SchemaTypes> = {
  [Name in keyof S["entities"]]: {
    kind: "created" | "updated" | "erased" | "expired";
    entity: Name;
    /** The same whenever this record is delivered, so it suits `idempotencyKey`. */
    id: string;
    sequence: string;
    at: Date;
    /** The stored primary key. */
    key: Record<string, unknown>;
    before?: S["entities"][Name]["item"];
    after?: S["entities"][Name]["item"];
    /** Why `before` or `after` is missing, if it does not fit the entity. */
    error?: MonotableError;
  };
}[keyof S["entities"]];
type ChangeOptions<S extends SchemaTypes> = CallOptions & {
  entities?: readonly (keyof S["entities"])[];
};

export interface Database<S extends SchemaTypes = SchemaTypes> extends AsyncDisposable {
  readonly entities: { [Name in keyof S["entities"]]: Entity<S["entities"][Name]> };
  readonly patterns: { [Name in keyof S["patterns"]]: Pattern<S["patterns"][Name]> };
  /** The same gets and writes, unsent, for `transaction`, `batch` and `show`. */
  readonly commands: { [Name in keyof S["entities"]]: Commands<S["entities"][Name]> };

  forTenant(tenant: string): Database<S>;
  transaction<const List extends readonly Command<unknown>[]>(
    commands: List,
    options?: Sent,
  ): Promise<Results<List>>;
  batch<const List extends readonly Command<unknown>[]>(
    commands: List,
    options?: BulkOptions,
  ): Promise<Results<List>>;
  /** The first request of a command, or of a transaction of several. It sends nothing. */
  show(
    command: Command<unknown> | readonly Command<unknown>[],
  ): Promise<{ operation: string; body: string }>;
  /** The changes in a Lambda event from the table's stream. */
  changesIn(event: object | string, options?: ChangeOptions<S>): Promise<Change<S>[]>;
  /** `position` is "oldest", "newest", or what an earlier call gave. */
  readChanges(
    position: string,
    options?: ChangeOptions<S>,
  ): Promise<{ changes: Change<S>[]; position: string; isIdle: boolean }>;
  createTable(options?: CallOptions): Promise<void>;
  settle(options?: CallOptions): Promise<number>;
  eraseTenant(tenant: string, options?: BulkOptions): Promise<number>;
  /** Cancels the calls under way, those of its tenants' views too. On such a view it does nothing. */
  close(): Promise<void>;
}

export interface OpenOptions {
  /** The schema file. By default it is monotable.yaml. */
  schema?: string;
  /** A database file for the local engine, or ":memory:". A new one gets the table. */
  local?: string;
  /** The table's deployed name. */
  table?: string;
  tenant?: string;
  region?: string;
  endpoint?: string;
  profile?: string;
  caBundle?: string;
  proxy?: string;
  keyring?: string;
  cursorSecrets?: readonly string[];
  allowScans?: boolean;
  gatherGets?: boolean;
  hedgeReads?: boolean;
  cacheBytes?: number;
  maxAttempts?: number;
  maxFanOut?: number;
  /** In milliseconds, for each attempt. */
  requestTimeout?: number;
  /** A seed, by which the local engine fails and lags as DynamoDB may. */
  faults?: number;
}

export function open<S extends SchemaTypes = SchemaTypes>(
  options?: OpenOptions,
): Promise<Database<S>>;

export {};
