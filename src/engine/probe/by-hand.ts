/** The probe as a server that somebody else's client connects to. */
import { WitnessError } from "../../errors.ts";
import type { Report } from "../../results/report.ts";
import { serveHttp } from "../../server/kit/transports/http.ts";
import { serveStdio } from "../../server/kit/transports/stdio.ts";
import { NAME } from "../../version.ts";
import { ProbeRecording } from "./files/recording.ts";
import type { Probe, ProbeSetup, StartProbeOptions } from "./options.ts";
import { scenarioNamed } from "./client-experiment.ts";
import { MAIN } from "./scenario.ts";

export async function serveProbeOnHttp(
  setup: ProbeSetup,
  options: StartProbeOptions,
): Promise<Probe> {
  const scenario = scenarioNamed(setup.catalogue, options.scenario ?? MAIN);
  const recording = new ProbeRecording(setup, options, false);
  const { scenarioRun, tape } = recording.scenarioRun(scenario);
  recording.save();
  const listener = await serveHttp(scenarioRun.server, { ...options, tape }).catch(
    (error: unknown) => {
      recording.close();
      throw error;
    },
  );
  let final: Report | undefined;
  return {
    url: listener.url,
    report: () => final ?? recording.save(),
    async close() {
      try {
        return (final ??= recording.close());
      } finally {
        await listener.close();
      }
    },
  };
}

/** Serves on the standard streams until the input ends or the signal aborts. */
export async function serveProbeOnStdio(
  setup: ProbeSetup,
  options: StartProbeOptions,
  signal: AbortSignal,
): Promise<Report> {
  const scenario = scenarioNamed(setup.catalogue, options.scenario ?? MAIN);
  if (scenario.httpOnly) {
    throw new WitnessError(`The scenario ${scenario.name} takes HTTP.`, "Add --port 0.");
  }
  const recording = new ProbeRecording(setup, options, false);
  const { scenarioRun, tape } = recording.scenarioRun(scenario);
  const channel = tape.open();
  channel({ kind: "spawn", command: [NAME, "probe"] });
  recording.save();
  // The host may kill us moments after either of these, so the report is finished at once.
  signal.addEventListener("abort", () => recording.close());
  await serveStdio(scenarioRun.server, {
    signal,
    channel(frame) {
      channel(frame);
      if (frame.kind !== "eof") return;
      setImmediate(() => {
        channel({ kind: "exit", code: 0, signal: null });
        scenarioRun.end("left");
        recording.save();
      });
    },
  });
  return recording.close();
}
