// Copies the page with each `html` template compiled to calls, since tsc cannot see into a string.
// Lines keep their numbers. The copy is only checked: the browser runs the source.
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformFileSync } from "@babel/core";

const [source, target] = process.argv.slice(2);
const options = {
  cwd: import.meta.dirname,
  plugins: [["htm", { pragma: "html", useNativeSpread: true }]],
  parserOpts: { createParenthesizedExpressions: true }, // JSDoc casts need their parentheses.
  retainLines: true,
};

cpSync(source, target, { recursive: true, filter: (path) => !path.endsWith("htm-preact.js") });
for (const name of readdirSync(target, { recursive: true })) {
  const path = join(target, name);
  if (name.endsWith(".js")) writeFileSync(path, transformFileSync(path, options).code);
}
