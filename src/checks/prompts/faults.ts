import type { Fault } from "../../server/demo/switches.ts";
import type { Call } from "../../server/kit/call.ts";
import { featureFault, replacingErrors } from "../common/faults.ts";

const isListed = ({ params, server }: Call) =>
  server.definition.prompts.some(({ listing }) => listing.name === params.name);

export const faults: Fault[] = [
  featureFault(
    "prompts/unknown-name",
    "Returns no messages for a prompt that does not exist.",
    replacingErrors("prompts/get", { messages: [] }, (call) => !isListed(call)),
  ),
  featureFault(
    "prompts/missing-argument",
    "Returns no messages when a prompt's required argument is missing.",
    replacingErrors("prompts/get", { messages: [] }, isListed),
  ),
];
