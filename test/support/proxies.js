// Real reverse proxies on loopback. Each is stopped when the test ends.
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratch, start } from "./command.js";

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function serve(url, begin) {
  const [folder, port] = [scratch(), await freePort()];
  // nginx's workers drop root, and must still reach their folders.
  chmodSync(folder, 0o755);
  const { child, done, output } = begin(folder, port, new URL(url).host);
  onTestFinished(() => (child.kill(), done));
  const accepts = async () => {
    const socket = net.connect(port, "127.0.0.1");
    await once(socket, "connect").catch(() =>
      Promise.reject(new Error(`The proxy is not up: ${output.stderr}`)),
    );
    socket.destroy();
  };
  await vi.waitFor(accepts, { timeout: 30_000 });
  return `http://127.0.0.1:${port}${new URL(url).pathname}`;
}

/** Resolves with the URL through nginx. `settings` go in the location. */
export const behindNginx = (url, settings = "") =>
  serve(url, (folder, port, upstream) => {
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (name) => `${name}_temp_path ${name};`,
    );
    writeFileSync(
      join(folder, "nginx.conf"),
      `daemon off; pid nginx.pid; events {}
       http {
         access_log off; ${temporary.join(" ")}
         server { listen 127.0.0.1:${port}; location / { proxy_pass http://${upstream}; ${settings} } }
       }`,
    );
    return start("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  });

/** Resolves with the URL through Caddy. `site` goes in the site's block, `proxy` in reverse_proxy's. */
export const behindCaddy = (url, { site = "", proxy = "" } = {}) =>
  serve(url, (folder, port, upstream) => {
    const file = join(folder, "Caddyfile");
    writeFileSync(
      file,
      `{\nadmin off\nauto_https off\ngrace_period 1ms\n}\nhttp://127.0.0.1:${port} {\nbind 127.0.0.1\n${site}\nreverse_proxy ${upstream} {\n${proxy}\n}\n}\n`,
    );
    const env = { HOME: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder };
    return start("caddy", ["run", "--config", file, "--adapter", "caddyfile"], { env });
  });
