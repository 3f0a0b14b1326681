// What the server says.

export interface Input {
  name: string;
  type: string;
  choices: string[];
}

export interface Field extends Input {
  inKey: boolean;
  inQuery: boolean;
  isText: boolean;
  isJson: boolean;
  mustBeGiven: boolean;
  /** The library gives it its value. */
  isKept: boolean;
}

export interface Entity {
  name: string;
  hue: number;
  fields: Field[];
  /** The entities whose items are erased with one of these. */
  cascades: string[];
}

export interface Pattern {
  name: string;
  entities: string[];
  by: Input[];
  range?: Input;
  isGet: boolean;
  isPrefix: boolean;
  isDescending: boolean;
}

export interface Finding {
  isError: boolean;
  name: string;
  line: number;
  reason: string;
  fix: string;
}

/** A part of the schema file, as it is written. */
export type Source = Record<string, any>;

export interface Schema {
  version: string;
  file: string;
  table?: string;
  place: string;
  isLoaded: boolean;
  isLocal: boolean;
  mayWrite: boolean;
  encryptedFields?: string[];
  findings: Finding[];
  entities: Entity[];
  patterns: Pattern[];
  basicTypes: string[];
  source: Record<"entities" | "patterns" | "types", Source>;
}

/** A value in DynamoDB JSON. */
export type Tagged = Record<string, any>;

export interface Item {
  /** The table's key, as the text of its DynamoDB JSON. */
  key: string;
  kind: "sound" | "misfit" | "expired" | "stray" | "bookkeeping";
  entity?: string;
  /** Whether a pattern has selected only some fields. */
  partial?: boolean;
  fault: string;
  stored: Record<string, Tagged>;
  fields: Record<string, { value?: Tagged; text?: string; fault?: string }>;
  links: { entity: string; field: string; parent: boolean; by: Record<string, string> }[];
}

export interface Page {
  items: Item[];
  count?: number;
  cursor: string;
  operation: string;
  request: object | null;
  used: { requests: number; readUnits: number; itemsRead: number };
}

export interface TextTable {
  columns: { title: string; style: string }[];
  rows: string[][][];
  note: string;
}

export interface Edit {
  path: string[];
  value?: unknown;
  rename?: string;
}

export interface WhatIf {
  isLoaded: boolean;
  isChanged: boolean;
  findings: Finding[];
  keys?: { entity: string; index: string; partition: string; sort: string; change: string }[];
  pattern?: TextTable;
  bill?: TextTable;
  migration?: {
    isNeeded: boolean;
    question?: string;
    making?: string[];
    breaking?: string[];
    notes?: string[];
  };
}

export interface Versions {
  differences: string[];
  versions: {
    number: number;
    migration: string;
    entities: string[];
    isWritten: boolean;
    isAnnounced: boolean;
    isPresent: boolean;
  }[];
  migrations: { name: string; state: string; detail: string }[];
  progress?: {
    name: string;
    isReversing: boolean;
    percentDone: number;
    percentGoal: number;
    runner?: string;
    segments: { isFinished: boolean; position: string }[];
  } | null;
}

export interface Audit {
  state: "idle" | "running" | "done" | "stopped";
  scanned?: number;
  failure?: string;
  counts?: Record<string, number>;
  findings?: { kind: string; entity: string; key: string; detail: string; isMendable: boolean }[];
}

/** What is on the screen. One that can `follow` a new address is kept, with its focus. */
export interface View {
  element: HTMLElement;
  follow?(address: URLSearchParams): boolean;
}
