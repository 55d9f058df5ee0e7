// The types that the page's JSDoc comments name. Only scripts/check-page reads them.
// It generates `Server` from the Python classes, so a field that changes there fails here.

type Child = import("./vendor/htm-preact.js").Child;
type Attributes<E = HTMLElement> = import("./vendor/htm-preact.js").Attributes<E>;
type Context<T> = import("./vendor/htm-preact.js").Context<T>;
type Ref<T> = import("./vendor/htm-preact.js").Ref<T>;

type Maybe<T> = T | null | undefined;
type Children = { children?: Child };
type PageEvents = WindowEventMap & DocumentEventMap;
type KeyEvent<E = Element> = KeyboardEvent & { target: E };
type ClickEvent = MouseEvent & { target: Element };
type FieldEvent<E = HTMLInputElement> = Event & { target: E };

// Operations

type Driving<Given> = { values: Given; answer: Server.Operations["task create"]["answer"] };
type Running<Name extends keyof Server.Operations> = Driving<
  Server.Operations[Name]["values"] & { agent?: Maybe<string> }
>;
/** The operations that have a request class, and those in actions.py that drive an agent. */
interface Operations extends Omit<Server.Operations, "task create" | "task queue" | "task resend"> {
  "task start": Running<"task create">;
  "task send": Running<"task queue">;
  "task resend": Running<"task resend">;
  "task run": Running<"task configure">;
  "task stop": Driving<{ id: string }>;
  "task answer": { values: { id: string; question: string; option: string }; answer: object };
  "task reload": { values: { id: string }; answer: object };
  markdown: { values: { text: string }; answer: { html: string } };
}
type Operation = keyof Operations;
type Values<Name extends Operation> = Operations[Name]["values"];
type Answer<Name extends Operation> = Operations[Name]["answer"];
/** An operation's name with its arguments. */
type Call = { [Name in Operation]: [Name, Values<Name>] }[Operation];
type Refusal = { code?: string; message: string; hint?: string };
type Reply<Name extends Operation> = (Answer<Name> & { error?: undefined }) | { error: Refusal };
type Query<Name extends Operation> = {
  data?: Answer<Name>;
  error?: Refusal;
  isCurrent: boolean;
  adopt: (data: Answer<Name>) => void;
};
type ActionState = { isBusy?: boolean; error?: Refusal; notes?: Refusal[] };
type ActionOptions = { announces?: boolean; handles?: string; onConflict?: () => void };
type ProjectVerb = {
  [Name in Operation]: Name extends `project ${infer Verb}` ? Verb : never;
}[Operation];
type ProjectAction = ReturnType<typeof import("./views/project/context.js").useProjectAction>;
type TaskOperation = Extract<Operation, `task ${string}`>;
type ActOnTask = <Name extends TaskOperation>(
  name: Name,
  values?: Omit<Values<Name>, "id">,
) => Promise<Answer<Name> | null>;

// Parts of answers

type Checkout = Answer<"checkouts">["checkouts"][number] & { name: string };
type Project = Answer<"project show">["project"];
type Pin = Project["assets"][number];
type Todo = Project["todos"][number] & { isDeleted?: boolean };
type Task = Answer<"task configure">["task"];
type TaskRow = Answer<"task list">["tasks"][number];
type TaskWorktree = Answer<"task worktrees">["tasks"][number];
type Worktree = NonNullable<TaskWorktree["worktree"]>;
type Message = Task["messages"][number];
type Chip = { kind: string; id: string; name: string; revision?: string };
type Entry = Answer<"knowledge list">["entries"][number];
type Candidate = Answer<"inbox">["items"][number];
type Lead = Answer<"learn">["leads"][number];
type ProposedLink = Answer<"link list">["links"][number];
type Verdict = Values<"knowledge judge">["verdict"];
type Review = Answer<"task review">;
type WholeEntry = Answer<"knowledge show">;
/** An entry's `stated` fields, which the server gives as a plain dictionary. */
type StatedFields = Record<"author" | "file" | "review_by" | "verify", string> &
  Record<
    "changes_with" | "commits" | "extends" | "external_refs" | "forbid" | "require" | "tags",
    string[]
  >;

// The stream

type TextItem<Type> = { id: string; type: Type; text: string; html: string };
type Item =
  | Exclude<Server.Event, { type: "answer" | "reasoning" | "prompt" }>
  | TextItem<"answer">
  | TextItem<"reasoning">;
type ItemOf<Type> = Extract<Item, { type: Type }>;
/** A frame of the stream, with the items of earlier frames filled in. */
type Conversation = {
  task: Task;
  phase: "starting" | "working" | "asking" | "stopping" | "unknown" | null;
  history: "loading" | "ready" | "unknown" | { error: Refusal };
  refusal: { error: Refusal } | null;
  questions: string[];
  heard: number;
  earlier: number;
  /** The turn that the first item belongs to, if it began above. */
  first_turn: number | null;
  order: string[];
  unanswered: Record<string, Message["delivery"]>;
  unseen: Message[];
  items: Item[];
};
type Connection = "open" | "lost" | "stopped" | "restarted";
type StreamEvent =
  | ["closing", object]
  | ["connection", Connection]
  | ["conversation", Conversation]
  | ["pulse", { activity: number | null; asking: string[] }]
  | ["refused", { error: Refusal }];
type Stream = ReturnType<typeof import("./lib/stream.js").useStream>;

// The page's own state

/** The query of the page's address. */
type Place = {
  [Name in
    | ("view" | "tab" | "project" | "task" | "path")
    | ("q" | "kind" | "status" | "checkout" | "entry" | "of")
    | ("open" | "from" | "item" | "message" | "revision" | "context")]?: string;
};
/** A place to go to. Its empty values are left out of the address. */
type Destination = { [Name in keyof Place]?: Maybe<string | number | false> };
type Notice = { text?: string; undo?: Call; error?: Refusal };
type AppState = {
  /** Moves whenever records may have changed. `refresh` moves it. */
  version: number;
  refresh: () => void;
  refreshCheckouts: () => void;
  connection: Connection;
  /** The tasks whose agents wait for a permission. */
  asking: string[];
  survey: Query<"checkouts">;
  checkouts: Checkout[];
  choices: Query<"project choices">;
  announce: (notice: Notice) => void;
  outdate: (done?: unknown[]) => void;
};
type Update<T> = T | null | ((old: T | null) => T | null);
type Unsaved<T> = [T | null, (change: Update<T>) => void];
type TypedText = { text: string; seen: string };
type Edit = ReturnType<typeof import("./lib/unsaved.js").makeEdit>;
type TaskSettings = { [Name in "agent" | "mode" | "model" | "dir"]?: string | null };
type DraftFields = TaskSettings & {
  text: string;
  chips: Chip[];
  worktree?: boolean;
  /** Words after an `@` that name no reference. */
  plain?: string[];
  /** What was sent, until the server is known to have it or to have refused it. */
  sent?: { message: string; refs: string[]; after: number } | null;
};
type Draft = ReturnType<typeof import("./views/composer/draft.js").useDraft>;
type Suggestion = {
  kind: string;
  name: string;
  detail?: string | null;
  id?: string;
  path?: string;
};
type MessageActions = Record<"run" | "resend" | "takeBack", (message: Message) => unknown>;
