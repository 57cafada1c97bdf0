// The real nginx, in front of a server.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** `directives` are those of its one `server`. The file `users` has ann, whose password is pw. */
export async function startNginx(folder, directives) {
  const port = await freePort();
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/users`, "ann:{PLAIN}pw\n");
  writeFileSync(
    `${folder}/nginx.conf`,
    `daemon off; master_process off; pid pid; error_log stderr notice; events {}
     http { access_log off; ${scratch.join(" ")} server { listen 127.0.0.1:${port}; ${directives} } }`,
  );
  const nginx = spawn(process.env.NGINX_BIN ?? "nginx", ["-e", "stderr", "-p", folder, "-c", "nginx.conf"]);
  const lines = [];
  await new Promise((resolve, reject) => {
    // It names its version once it listens.
    createInterface({ input: nginx.stderr }).on("line", (line) =>
      /nginx\/\d/.test(line) ? resolve() : lines.push(line),
    );
    nginx.on("error", reject).on("close", () => reject(new Error(`nginx ended: ${lines.join("\n")}`)));
  });
  return { url: `http://127.0.0.1:${port}/`, stop: async () => nginx.kill() && (await once(nginx, "exit")) };
}
