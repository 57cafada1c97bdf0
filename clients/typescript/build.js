// Compiles the package twice: for `import`, and for `require`.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { execPath } from "node:process";

rmSync("dist", { recursive: true, force: true });
for (const project of ["tsconfig.json", "tsconfig.cjs.json"]) {
  execFileSync(execPath, ["node_modules/typescript/bin/tsc", "--project", project], { stdio: "inherit" });
}
// The nearest package.json gives a file its `type`, and hides the root's `imports`. Bundlers take the other build.
writeFileSync("dist/cjs/package.json", JSON.stringify({ type: "commonjs" }));
writeFileSync("dist/cjs/client.js", readFileSync("dist/cjs/client.js", "utf8").replace("#connection", "./connection/node.js"));
