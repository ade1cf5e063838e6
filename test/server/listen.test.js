import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/server/listen.ts";

async function listener(options) {
  const started = await listen((_request, response) => void response.end("ok"), options);
  onTestFinished(() => started.close());
  return started;
}

const statusFor = (url, headers) =>
  new Promise((resolve, reject) => {
    get(url, { headers }, (answer) => resolve(answer.resume().statusCode)).on("error", reject);
  });

test.for([
  [{}, 200],
  [{ origin: "http://localhost:6274" }, 200],
  [{ origin: "http://[::1]:80", host: "localhost:1" }, 200],
  [{ origin: "https://app.example", host: "PROXY.example:8443" }, 200],
  [{ origin: "null" }, 403],
  [{ origin: "http://app.example" }, 403],
  [{ origin: "http://localhost.other.example" }, 403],
  [{ origin: ["http://localhost", "http://other.example"] }, 403],
  [{ host: "other.example" }, 403],
  [{ host: "127.0.0.1.other.example" }, 403],
])("%j gets %i", async ([headers, status]) => {
  const allowed = { allowOrigins: ["https://app.example/"], allowHosts: ["proxy.example"] };
  expect(await statusFor((await listener(allowed)).url, headers)).toBe(status);
});

test("a port in use is named, with the next step", async () => {
  const port = Number(new URL((await listener()).url).port);
  await expect(listener({ port })).rejects.toMatchObject({
    message: `Cannot listen on port ${port}: another program is using it.`,
    next: expect.stringContaining("--port 0"),
  });
});
