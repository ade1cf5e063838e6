/** What the faults share that make the demo ask the client for input. */
import { RpcError } from "../../server/demo/wrap.ts";
import { textResult } from "../../server/kit/definition.ts";
import { ask, type InputMethod } from "../../server/kit/input.ts";
import { ERROR } from "../../spec/names.ts";
import { at, type JsonObject } from "../../wire/json.ts";
import { withTool } from "./faults.ts";

/** A tool that asks. With `needs`, it first insists on that sub-capability. */
export const asking = (method: InputMethod, params: JsonObject, needs?: [string, string]) =>
  withTool({}, async (_args, call) => {
    if (needs && !at(call.client.capabilities, ...needs)) {
      const data = { requiredCapabilities: { [needs[0]]: { [needs[1]]: {} } } };
      throw new RpcError(ERROR.missingCapability, `This needs ${needs.join(".")}.`, {
        data,
        status: 400,
      });
    }
    await ask(call, "question", method, params);
    return textResult("Thank you.");
  });
