/** Answering a server's elicitations, whichever way they come: as requests, results or a task's. */
import { META } from "../../spec/names.ts";
import { WITH_TASKS } from "../../spec/tasks.ts";
import { at, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Session, SessionOptions } from "../session.ts";

export interface Form {
  message: string;
  requestedSchema: JsonObject;
}

export type FormAnswer =
  { action: "accept"; content: JsonObject } | { action: "decline" | "cancel" };

/** Undefined means that it has no answer to give. */
export type Elicit = (form: Form) => FormAnswer | undefined | Promise<FormAnswer | undefined>;

function formIn(request: unknown): Form | undefined {
  const params = at(request, "params");
  const requestedSchema = objectAt(params, "requestedSchema");
  const isForm =
    at(request, "method") === "elicitation/create" && (at(params, "mode") ?? "form") === "form";
  return isForm && requestedSchema
    ? { message: stringAt(params, "message") ?? "", requestedSchema }
    : undefined;
}

export class Forms {
  /** How many wait for their answer, and how many have it. */
  open = 0;
  filled = 0;
  /** A person fills in one at a time. */
  #latest: Promise<unknown> = Promise.resolve();

  constructor(private readonly elicit: Elicit | undefined) {}

  /** What a session declares, and how it answers a legacy server, which cannot be left waiting. */
  get asClient(): SessionOptions {
    const cancel = { action: "cancel" };
    return {
      capabilities: this.#capabilities,
      onRequest: ({ value }) => {
        const form = this.elicit && formIn(value);
        return (
          form &&
          this.#fill(form).then(
            (answer) => answer ?? cancel,
            () => cancel,
          )
        );
      },
    };
  }

  /** What each request of a call adds to `_meta`. */
  metaFor({ era }: Session): JsonObject {
    if (era === "legacy") return {};
    return { [META.clientCapabilities]: { ...this.#capabilities, ...WITH_TASKS } };
  }

  /** The responses to `inputRequests`, or undefined unless there is one for each. */
  async fillAll(requests: JsonObject): Promise<JsonObject | undefined> {
    const forms = Object.entries(requests).map(([key, request]) => [key, formIn(request)] as const);
    if (forms.some(([, form]) => !form)) return undefined;
    const responses: [string, FormAnswer][] = [];
    for (const [key, form] of forms) {
      const answer = form && (await this.#fill(form));
      if (!answer) return undefined;
      responses.push([key, answer]);
    }
    return Object.fromEntries(responses);
  }

  get #capabilities(): JsonObject {
    return this.elicit ? { elicitation: {} } : {};
  }

  #fill(form: Form): Promise<FormAnswer | undefined> {
    this.open++;
    const answer = this.#latest.then(() => this.elicit?.(form));
    this.#latest = answer.catch(() => {});
    return answer.finally(() => {
      this.open--;
      this.filled++;
    });
  }
}
