// What the admin port sends, and what the scripts pass to each other.

type Content = Node | string | number | false | null | undefined | Content[];

/** A value in a body. */
interface Value {
  key?: string;
  pointer: string;
  content: string;
  /** The same for times that differ only in their spelling. */
  meaning: string;
  open?: string;
  close?: string;
  children?: Value[];
  gist?: string;
  isRejected?: boolean;
}

type Pair = [before?: Value, after?: Value];

interface Issue {
  path: string;
  rule: string;
  action: string;
  message: string;
  value?: string;
  /** The value in the body that it is shown beside. */
  pointer?: string;
  /** The action in words, and the id of the thing that has the issue. */
  phrase?: string;
  item?: string;
}

interface FullReport {
  issues?: Issue[];
  request?: Issue[];
  rejected?: number;
  repaired?: number;
  kept?: number;
  sanitized?: number;
  warnings?: number;
  more?: number;
}

interface Exchange {
  sequence: number;
  time: number;
  method: string;
  path: string;
  query?: string;
  status: number;
  size: number;
  /** For GraphQL. */
  operation?: string;
  errors: number;
  outcome: string;
  reason?: string;
  mode: string;
  service?: string;
  source?: string;
  varied?: string;
  contract?: string;
  id?: string;
  issues: number;
  requestIssues: number;
  restored?: number;
  failure?: string;
  upstreamMicroseconds?: number;
  filterMicroseconds?: number;
}

type Field = { name: string; value: string };

interface ExchangeDetails {
  report: FullReport;
  row: Exchange;
  curl?: string;
  upstreamURL?: string;
  upstreamCurl?: string;
  errorText?: string;
  /** The name that its route is steered by. */
  route?: string;
  query: Field[];
  requestHeaders: Field[];
  /** One of these, if the request had a body. */
  requestJSON?: string;
  requestForm?: Field[];
  requestNote?: string;
  responseHeaders: Field[];
  hasBody: boolean;
  isChanged: boolean;
}

type IssueTotal = { service?: string; contract?: string; path: string; rule: string; action: string; count: number };

interface Summary {
  since: string;
  until: string;
  requests: number;
  outcomes: Record<string, number>;
  contracts: { service?: string; contract?: string }[];
  issues: IssueTotal[];
  requestIssues: IssueTotal[];
  timelines: Record<string, number[]>;
}

/** What the page has put a route into. The delay is in seconds. */
type Override = { service: string; route: string; vary?: string; status?: number; delay?: number };

interface Feed {
  notice?: string;
  capture: string;
  overrides: Override[];
  variedRoutes: string[];
  upstream?: string;
  modelMode?: string;
  mode: string;
  stepSeconds: number;
  exchanges: Exchange[];
  summary: Summary;
}

interface Finding {
  name: string;
  rule: string;
  message: string;
  routes: string[];
  count: number;
  total?: number;
  path: string;
  value?: string;
  item?: string;
  seen: { request?: string; time?: string };
  id?: string;
}

type Lack = { name: string; detail: string; count: number; total?: number };

interface Drift {
  checked: number;
  surveyed: number;
  findings: Finding[];
  endpoints: Lack[];
  statuses: Lack[];
  members: Lack[];
  enumValues: Lack[];
  unreached: string[];
  amendments?: string;
  serviceAmendments?: Record<string, string>;
}
