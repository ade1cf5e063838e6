/** A `fetch` that logs as a debugging proxy does, with the secrets in. `keeps` picks request headers. */
export function harLog(keeps = () => true) {
  const entries = [];
  const pairs = (headers) => [...new Headers(headers)].map(([name, value]) => ({ name, value }));
  async function send(address, init) {
    const answer = await fetch(address, init);
    const text = await answer.clone().text();
    entries.push({
      startedDateTime: new Date(1_790_000_000_000 + entries.length * 10).toISOString(),
      time: 5,
      request: {
        method: init.method ?? "GET",
        url: address,
        httpVersion: "HTTP/1.1",
        headers: pairs(init.headers).filter(keeps),
        ...(init.body && { postData: { text: init.body } }),
      },
      response: { status: answer.status, headers: pairs(answer.headers), content: { text } },
    });
    return answer;
  }
  const text = () => JSON.stringify({ log: { version: "1.2", creator: { name: "tap" }, entries } });
  return { send, text };
}
