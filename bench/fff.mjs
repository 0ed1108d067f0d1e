/** Searches a tree with fff: a line of JSON with a name in, and one with the files that hold it out. */

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [folder = "", basePath = ""] = process.argv.slice(2);
const { FileFinder } = await import(createRequire(`${folder}/`).resolve("@ff-labs/fff-node"));
const finder = FileFinder.create({ basePath }).value;
await finder.waitForIndexReady(600_000);
for await (const line of createInterface(process.stdin)) {
  const options = { mode: "plain", smartCase: false, pageSize: 100_000 };
  /** @type {{ items: { relativePath: string }[] }} */
  const { items } = finder.grep(JSON.parse(line), options).value;
  console.log(JSON.stringify(items.map(({ relativePath }) => relativePath)));
}
