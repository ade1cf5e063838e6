/** A version that cannot exist, as a capture shows it. */
import { refusalIn } from "../../capture/refusals.ts";
import { answersTo } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { eraOf, isImpossibleVersion, isRevision, LATEST } from "../../spec/revisions.ts";
import { at, brief } from "../../wire/json.ts";

/** No revision governs a session with such a version, so the one that was asked for does. */
export const watchOfferedVersion: Rule["watch"] = (tally) => ({
  inAnyRevision: {
    only: answersTo("initialize"),
    message(event) {
      if (event.from !== "server" || !event.answers || refusalIn(event.exchange)) return;
      const asked = at(event.answers.params, "protocolVersion");
      const offered = at(event.message.value, "result", "protocolVersion");
      if (!isImpossibleVersion(offered)) {
        if (isImpossibleVersion(asked) && isRevision(offered)) tally.saw(event);
        return;
      }
      const revision = isRevision(asked) && eraOf(asked) === "legacy" ? asked : LATEST.legacy;
      tally.saw(
        { ...event, revision },
        {
          message: `initialize was answered with the version ${brief(offered)}, which is no revision of MCP.`,
          marks: [JSON.stringify(offered)],
          assertion: `.response.result.protocolVersion != ${JSON.stringify(offered)}`,
        },
      );
    },
  },
});
