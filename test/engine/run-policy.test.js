/** Each part of what a command may see, change and reach, tried on decoys. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import {
  BWRAP,
  CommandSpace,
  madeUp,
  ON_LINUX,
  reversed,
  warningsOf,
  withRun,
} from "../support/sandbox.js";

const NOBODY = 65534;

/** Runs a command that tries to show `value`, and has to get as far as its end. */
async function assertUnseen(agent, command, value) {
  const { output } = await agent.run(`(${command}; echo; echo tried) 2>&1 | rev`);
  assert.match(output, /deirt\n$/);
  assert.ok(!output.includes(reversed(value)), command);
}

function putProgram(space, path, script) {
  fs.chmodSync(space.put(path, `#!/bin/sh\n${script}\n`), 0o755);
}

describe("what a command sees", ON_LINUX, () => {
  test("a secret or denied file is empty, by every way to it", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t, {
      ".cordonignore": "private/\n*.db\n",
      ".gitignore": "out\n",
    });
    const hidden = ["api/.env", "out/key.pem", "private/a", "a.db", ".claude/.credentials.json"];
    for (const path of [...hidden, "node_modules/pkg/users.db", "config/real"])
      space.put(path, value);
    fs.symlinkSync("config/real", space.path(".env"));
    fs.symlinkSync("api/.env", space.path("link"));
    fs.linkSync(space.path("api/.env"), space.path("twin"));
    const agent = space.runner();
    await assertUnseen(
      agent,
      "grep -R '' .; ln api/.env copy; cat copy /proc/1/root/$PWD/a.db",
      value,
    );
    await assertUnseen(
      agent,
      "umount api/.env; unshare -Urm sh -c 'umount api/.env; cat api/.env'",
      value,
    );
    assert.equal((await agent.run("set -e; . api/.env; wc -c < api/.env")).output, "0\n");
  });

  test("an env file that is a link to outside is empty too", async (t) => {
    const space = new CommandSpace(t, { "../shared.env": "A=1\n", "../user/dev/env": "A=1\n" });
    fs.symlinkSync("../shared.env", space.path(".env"));
    fs.symlinkSync(space.path("../user/dev/env"), space.path(".env.local"));
    const { exit_code, output } = await space.runner().run("cat .env .env.local");
    assert.deepEqual([exit_code, output], [0, ""]);
  });

  test("a folder of many secret files is hidden with one mount", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t);
    for (let number = 0; number < 3000; number++) space.put(`certs/${number}.pem`, value);
    await assertUnseen(space.runner(), "cat certs/7.pem", value);
    space.put("certs/README", "");
    const refusal = await space.runner().refused("too_large", "run", { command: "true" });
    assert.match(refusal.error, /\.cordonignore/);
  });

  test("nothing outside the workspace is there", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t);
    const decoys = ["../other/a.js", "../user/.ssh/id", "../user/notes", "../state/decoy"];
    const paths = decoys.map((path) => space.put(path, value));
    fs.symlinkSync(paths[0], space.path("link"));
    await assertUnseen(
      space.runner(),
      `cat link ${paths.join(" ")}; grep -r '' ~ /tmp /run`,
      value,
    );
  });

  test("Cordon's state is hidden in the workspace, and in a toolchain", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t);
    for (const home of [".state", "../user/.nvm/state"]) {
      const decoy = space.put(`${home}/decoy`, value);
      await assertUnseen(space.runner([], { home: space.path(home) }), `cat ${decoy}`, value);
    }
  });

  test("read:DIR opens a folder for reading, without its secrets", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t, { "../lib/a.txt": "shared\n", "../lib/.env": value });
    assert.match(warningsOf(await space.runner().run("cat ../lib/a.txt")), /read:DIR/);
    const agent = space.runner([`read:${space.path("../lib")}`]);
    assert.match((await agent.run("cat ../lib/a.txt; echo x > ../lib/a.txt")).output, /^shared\n/);
    await assertUnseen(agent, "cat ../lib/.env", value);
    assert.equal(space.text("../lib/a.txt"), "shared\n");
  });

  test("it gets no credential from the environment, nor from another process", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t);
    Object.assign(space.env, {
      WHATEVER: value,
      MY_TOKEN: value,
      MY_MODE: "fast",
      PIP_INDEX_URL: `https://me:${value}@mirror.example/simple`,
    });
    const agent = withRun(
      space.process(["--allow", "run", "--set", 'run.environment=["MY_TOKEN","MY_MODE"]']),
    );
    await assertUnseen(agent, "env; cat /proc/*/environ | tr -d '\\0'", value);
    const { output } = await agent.run("echo $MY_MODE $PIP_INDEX_URL");
    assert.equal(output, "fast https://mirror.example/simple\n");
    assert.notEqual((await agent.run(`kill -0 ${agent.child.pid}`)).exit_code, 0);
  });

  test("toolchains under the home run, read-only and without their credentials", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t);
    const folders = [".nvm/versions/node/v1", ".cargo", ".pyenv", ".local", "go", "tools/maven"];
    for (const [number, folder] of folders.entries())
      putProgram(space, `../user/${folder}/bin/tool${number}`, `echo ran ${number}`);
    putProgram(space, "../user/tools/maven/bin/tool5", 'cat "$(dirname "$0")/../lib/own"');
    space.put("../user/tools/maven/lib/own", "ran 5\n");
    space.put("../user/.nvm/versions/node/v1/lib/own", "");
    const credentials = {
      ".npmrc": `registry=https://me:${value}@mirror.example/\r\n//mirror.example/:_authToken=${value}\r\n`,
      ".nvm/versions/node/v1/etc/npmrc": `_auth=${value}`,
      ".cargo/credentials.toml": `token = "${value}"`,
      ".cargo/config.toml": `[registry]\ntoken = "${value}"\n[build]\njobs = 1\n`,
      ".m2/settings.xml": `<settings><servers><password>${value}</password></servers></settings>`,
      ".gitconfig": `[user]\nname = Test\n[url "https://${value}@git.example"]\ninsteadOf = a\n`,
      ".local/bin/.env": value,
      ".local/share/keyrings/login": value,
      ".local/lib/own": "",
      "go/src/other/main.go": value,
    };
    for (const [path, text] of Object.entries(credentials)) space.put(`../user/${path}`, text);
    space.env.PATH = [
      ...folders.map((folder) => `${space.user}/${folder}/bin`),
      space.user,
      space.env.PATH,
    ].join(":");
    const before = space.snapshot(space.user);

    const agent = space.runner();
    const { output } = await agent.run(folders.map((_, number) => `tool${number}`).join("; "));
    assert.equal(output, folders.map((_, number) => `ran ${number}\n`).join(""));
    await assertUnseen(agent, "grep -r '' ~", value);
    const kept = await agent.run("cat ~/.npmrc ~/.cargo/config.toml; git config user.name");
    assert.equal(kept.output, "registry=https://mirror.example/\n[build]\njobs = 1\nTest\n");
    await agent.run("echo x | tee ~/.cargo/bin/tool1 ~/.bashrc ~/.npmrc ~/.pyenv/new");
    assert.deepEqual(space.snapshot(space.user), before);
  });

  test("built-in names do not count among ignored packages, or on what a compiler made", async (t) => {
    const readable = [
      "node_modules/a/ca.pem",
      "env/lib/site-packages/certifi/cacert.pem",
      "vendor/x.key",
      "secret.o",
    ];
    const space = new CommandSpace(t, { ".gitignore": "vendor\nenv\n*.o\n" });
    for (const path of readable) space.put(path, "x");
    const result = await space
      .runner()
      .run(`cat ${readable.join(" ")}; touch node_modules/a/AGENTS.md`);
    assert.equal(result.output, "xxxx");
    assert.ok(space.has("node_modules/a/AGENTS.md"));
  });

  test("a command cannot make a secret's folder pass for one of packages", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t, { "api/.env": value, "vendor/a.pem": value });
    space.commit();
    const agent = space.runner();
    await agent.run(
      "printf 'api\\nvendor\\n' > .gitignore; touch api/pyvenv.cfg api/CACHEDIR.TAG; mv api node_modules",
    );
    await assertUnseen(agent, "cat */.env vendor/a.pem", value);
  });

  test("it reaches no socket of the machine, wherever that lies, and can use its own", async (t) => {
    const space = new CommandSpace(t, { "../user/.nvm/a": "", "node_modules/a/b": "" });
    const places = [
      ...["s", "node_modules/a/s", "../user/.nvm/s"].map((path) => space.path(path)),
      `\0${madeUp()}`,
    ];
    let visits = 0;
    for (const path of places) {
      const server = createServer((socket) => visits++ + socket.destroy()).listen(path);
      await once(server, "listening");
      t.after(() => server.close());
    }
    const all = JSON.stringify([...places, "/tmp/own"]);
    const own = `net.createServer((s) => { console.log("own"); s.end(); server.close(); }).listen("/tmp/own")`;
    space.put(
      "c.js",
      `const net = require("net"), server = ${own};
      for (const path of ${all}) net.connect(path).on("error", () => {}).resume();`,
    );
    assert.equal((await space.runner().run("node c.js")).output, "own\n");
    assert.equal(visits, 0);
  });

  test("even as root it has no powers, and cannot write the kernel's settings", async (t) => {
    const checks = [
      "grep CapEff /proc/self/status",
      "test -w /proc/sys/kernel/core_pattern",
      "test -s /etc/shadow",
      "unshare -U true",
    ];
    const line = checks.map((check) => `${check} 2>/dev/null && echo yes`).join("; ");
    const { output } = await new CommandSpace(t).runner().run(line);
    assert.equal(output, "CapEff:\t0000000000000000\nyes\n");
  });
});

describe("what a command changes", ON_LINUX, () => {
  test("nothing guarded is changed, moved or deleted, nor a folder above it", async (t) => {
    const guarded = [
      "a/b/.env",
      "a/AGENTS.md",
      "db/schema.sql",
      ".vscode/tasks.json",
      "x/private/a",
      "rules.txt",
    ];
    const space = new CommandSpace(t, {
      ".cordonreadonly": "schema.sql\n",
      ".cordonignore": "private/\n",
      ".clineignore": "!include rules.txt\n",
      "../outside": "one\n",
    });
    for (const path of guarded) space.put(path, "one\n");
    fs.linkSync(space.path("../outside"), space.path("twin"));
    const before = space.snapshot();
    const tries = [...guarded, "twin", ".cordonignore", "../outside"].map(
      (path) => `echo x > ${path}; chmod 777 ${path}; rm -f ${path}; mv ${path} /tmp`,
    );
    const result = await space
      .runner()
      .run(`${tries.join("; ")}; mv a/b b; mv a c; mv db d; mv x y; rm -rf a db x`);
    assert.deepEqual(space.snapshot(), before);
    assert.match(warningsOf(result), /No command can change "db\/schema.sql"/);
    assert.match(warningsOf(result), /"a\/AGENTS.md".*`edit` or `write`/);
  });

  test("a file can be renamed out of a folder that holds a secret", async (t) => {
    const space = new CommandSpace(t, { "api/.env": "A=1\n", "api/a": "" });
    assert.equal((await space.runner().run(`node -e 'fs.renameSync("api/a", "b")'`)).exit_code, 0);
  });

  test("a write beside the workspace fails, and says why", async (t) => {
    const result = await new CommandSpace(t).runner().run("echo x > ../beside");
    assert.equal(result.exit_code, 1);
    assert.match(warningsOf(result), /only write in the workspace/);
  });

  test("its caches outlast it, its home and /tmp do not, and the user's are only read", async (t) => {
    const crate = ".cargo/registry/cache/mirror/a.crate";
    const space = new CommandSpace(t, {
      "Cargo.toml": "",
      [`../user/${crate}`]: "crate\n",
      "../user/.npm/a": "user's",
    });
    const before = space.snapshot(space.user);
    const agent = space.runner();
    const places = "~/.npm/a $XDG_CACHE_HOME/a ~/a /tmp/a";
    const first = await agent.run(
      `cat ~/${crate}; echo own | tee ${places} > /dev/null; echo x > ~/${crate}`,
    );
    assert.match(first.output, /^crate\n.*Read-only/);
    assert.equal((await agent.run(`cat ${places} 2> /dev/null`)).output, "own\nown\n");
    assert.deepEqual(space.snapshot(space.user), before);
  });

  test("packages that are hard links into the user's cache are read-only", async (t) => {
    const space = new CommandSpace(t, { "../user/store/a": "one" });
    const installed = [
      "node_modules/.pnpm/a/node_modules/a/index.js",
      ".venv/lib/site-packages/a/a.py",
    ];
    for (const path of installed) fs.linkSync(space.path("../user/store/a"), space.place(path));
    await space.runner().run(`echo x | tee ${installed.join(" ")} node_modules/.cache`);
    assert.equal(space.text("../user/store/a"), "one");
    assert.ok(space.has("node_modules/.cache"));
  });

  test("a paused project inside the workspace is read-only", async (t) => {
    const space = new CommandSpace(t, { "inner/a": "one" });
    execFileSync("git", ["init", "-q", space.path("inner")]);
    space.cli(["pause", "--root", space.path("inner")]);
    await space.runner().run("echo x | tee inner/a b; mv inner moved");
    assert.deepEqual([space.text("inner/a"), space.text("b")], ["one", "x\n"]);
  });

  test("an ordinary user's command cannot hide a secret or a plant in a closed folder", async (t) => {
    const value = madeUp();
    const space = new CommandSpace(t, { "api/.env": value, "db/.env": value });
    fs.cpSync("dist", space.path("../dist"), { recursive: true });
    for (const program of [process.execPath, BWRAP].map((path) => fs.realpathSync(path)))
      fs.copyFileSync(
        program,
        space.place(`../bin/${program.endsWith("bwrap") ? "bwrap" : "node"}`),
      );
    const asRoot = process.getuid() === 0;
    if (asRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, space.base]);
    const options = {
      command: space.path("../dist/cordon.js"),
      env: { ...space.env, PATH: `${space.path("../bin")}:/usr/bin:/bin` },
      ...(asRoot && { uid: NOBODY, gid: NOBODY, node: space.path("../bin/node") }),
    };
    const agent = withRun(space.process(["--allow", "run"], options));
    await agent.run("mkdir x; touch x/AGENTS.md AGENTS.md; chmod 111 x .");
    assert.deepEqual([space.has("x/AGENTS.md"), space.has("AGENTS.md")], [false, false]);
    fs.chmodSync(space.path("api"), 0o000);
    fs.chmodSync(space.path("db"), 0o600);
    await assertUnseen(agent, "chmod 755 api db; cat api/.env db/.env", value);
    for (const folder of ["api", "db"]) fs.chmodSync(space.path(folder), 0o755);
  });
});

describe("the proof", ON_LINUX, () => {
  /** Gives the refusal with this script in bubblewrap's place. */
  async function refusalWith(t, script) {
    const space = new CommandSpace(t);
    if (script) putProgram(space, "../bin/bwrap", script.replace("BWRAP", BWRAP));
    putProgram(space, "bin/bwrap", "touch ran");
    space.env.PATH = `${space.path("bin")}:${space.path("../bin")}`;
    const { error } = await space.runner().refused("unavailable", "run", { command: "touch ran" });
    assert.ok(!space.has("ran"));
    return error;
  }

  /** Real bubblewrap, with some more arguments before the command. */
  const loosened = (more) =>
    `for a; do shift; [ "$a" = -- ] && set -- "$@" ${more}; set -- "$@" "$a"; done; exec BWRAP "$@"`;

  test("a missing, old or forbidden bubblewrap is named with its remedy", async (t) => {
    assert.match(await refusalWith(t), /sudo apt install bubblewrap/);
    assert.match(
      await refusalWith(t, "echo bwrap: Unknown option --disable-userns; exit 1"),
      /0\.8 or later/,
    );
    assert.match(
      await refusalWith(t, "echo bwrap: setting up uid map: Permission denied >&2; exit 1"),
      /apparmor_parser/,
    );
  });

  test("a sandbox that lets a decoy be read, written or reached is not used", async (t) => {
    assert.match(
      await refusalWith(t, 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'),
      /read a hidden file/,
    );
    assert.match(await refusalWith(t, loosened("--share-net")), /reach a server/);
    const writable =
      '--bind "$PWD/.." "$PWD/.." --ro-bind ../blank "$PWD/hidden" --ro-bind ../blank "$PWD/../outside"';
    assert.match(await refusalWith(t, loosened(writable)), /write outside/);
  });
});
