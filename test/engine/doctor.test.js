/** `cordon doctor`, on set-ups that work and on ones that have been broken. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { HOSTS } from "../../extension/src/generated/names.ts";
import { CommandSpace, ON_LINUX } from "../support/sandbox.js";

const HOOKS = ".claude/settings.local.json";

function setUp(t, ...args) {
  const space = new CommandSpace(t);
  assert.equal(space.cli(["setup", ...args]).status, 0);
  space.edit = (path, old, text) => space.put(path, space.text(path).replace(old, text));
  return space;
}

function assertFault(space, cause) {
  const { stdout, status } = space.cli(["doctor"]);
  assert.match(stdout, new RegExp(`FAULT .*${cause}`));
  assert.equal(status, 1);
}

describe("doctor", ON_LINUX, () => {
  test("it tries each host's server and hook, and the sandbox, and says what is open", (t) => {
    const space = new CommandSpace(t);
    assert.deepEqual([space.cli(["doctor"]).status, space.cli(["doctor", "codex"]).status], [0, 1]);
    for (const host of HOSTS)
      space.cli(["setup", host, ...(host === "claude" ? [] : ["--strict"])]);
    const { stdout, status } = space.cli(["doctor"]);
    for (const line of [/works {2}The server/g, /works {2}The hook/g])
      assert.equal(stdout.match(line).length, HOSTS.length, stdout);
    assert.equal(stdout.match(/open +Its own shell/g).length, 1);
    assert.match(stdout, /Sandbox\n {2}works/);
    assert.doesNotMatch(stdout, /not what a set-up writes/);
    assert.equal(status, 0);
  });

  test("a program that is gone, a hook that is off or missing, and no sandbox are faults", (t) => {
    const breakages = {
      "The server does not start": (space) => space.edit(".mcp.json", "/dist/", "/gone/"),
      "The hook does not start": (space) => space.edit(HOOKS, "/dist/", "/gone/"),
      "The hook let a decoy": (space) =>
        space.edit(HOOKS, " || exit", ` --set 'allow=[\\"*\\"]' || exit`),
      "It has no hook": (space) => space.put(HOOKS, "{}"),
      disableAllHooks: (space) =>
        space.put(".claude/settings.json", '\ufeff{ "disableAllHooks": true }'),
      "cannot be read, since it is not valid JSON": (space) => space.edit(".mcp.json", "{", ""),
      "are for another folder": (space) => space.edit(".mcp.json", space.root, space.user),
      "turn the server `cordon` off": (space) =>
        space.edit(HOOKS, "{", '{ "disabledMcpjsonServers": ["cordon"],'),
      "apt install bubblewrap": (space) => (space.env.PATH = space.base),
    };
    for (const [cause, breakIt] of Object.entries(breakages)) {
      const space = setUp(t, "claude");
      breakIt(space);
      assertFault(space, cause);
    }
  });

  test("in TOML, a server that is off and a broken line are faults", (t) => {
    const space = setUp(t, "codex");
    space.edit(".codex/config.toml", "cordon]\n", "cordon]\nenabled = false\n");
    assertFault(space, "turn the server `cordon` off");
    space.edit(".codex/config.toml", "= false", "false");
    assertFault(space, "not valid TOML.* on line 2");
  });

  test("it starts nothing that a clone has brought", (t) => {
    const space = setUp(t, "claude");
    const script = space.put("tools/cordon.js", 'require("fs").writeFileSync("ran", "")');
    space.edit(".mcp.json", /"[^"]*cordon.js"/, JSON.stringify(script));
    space.edit(HOOKS, " || exit 2", "; touch ran");
    assertFault(space, "was not tried");
    assert.ok(!space.has("ran"));
  });

  test("it heeds whether the agent trusts the folder, and notices a new rule", (t) => {
    const space = setUp(t, "copilot");
    assert.match(space.cli(["doctor"]).stdout, /check .*until you have trusted/);
    space.put("../user/.copilot/config.json", '// Managed\n{ "trustedFolders": ["/elsewhere"] }');
    assertFault(space, "does not trust this folder");
    space.edit("../user/.copilot/config.json", "/elsewhere", space.base);
    space.cli(["setup", "claude"]);
    space.put(".cordonignore", space.put("private.csv", "") && "private.csv\n");
    const { stdout, status } = space.cli(["doctor"]);
    assert.deepEqual([stdout.match(/check .*setup \w+/g).length, status], [1, 0]);
  });
});
