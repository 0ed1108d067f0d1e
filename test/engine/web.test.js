/**
 * `fetch` and its guards, against loopback servers. A made-up resolver only ever names loopback, or
 * is refused.
 */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { NodeHost } from "../../extension/src/engine/host.ts";
import { Network } from "../../extension/src/engine/network.ts";
import { setUpRecentNode } from "../../scripts/setup/peers.ts";
import { deciding, Space } from "../support/space.js";

const PROSE = "The cache keeps each entry for ten minutes and then asks the origin again.";
const WRITE = { file_path: "a.txt", content: "x" };
const request = (tool, args) => JSON.stringify({ tool, args });
const answering =
  (headers, body, status = 200) =>
  (response) =>
    response.writeHead(status, headers).end(body);

async function web(t, pages, { grants = [], ...config } = {}) {
  const space = new Space(t);
  const site = await space.serve(pages);
  const changes = { grants: ["write", `fetch:${site.host}`, ...grants], ...config };
  const agent = space.agent(changes);
  return {
    space,
    site,
    agent,
    changes,
    get: (path = "/", more) => agent.call("fetch", { url: site.url + path, ...more }),
  };
}

test("a page loses what a reader would not see, and keeps the rest", async (t) => {
  const styles = [
    "display : NONE!important",
    "visibility:hidden",
    "opacity:0",
    "opacity:1%",
    "color:rgba(9, 9, 9, 0.0)",
    "color:hsl(0 0% 0% / 0%)",
    "font-size:0px",
    "color:#fff;background:white",
    "position:absolute;left:-9999px",
    "height:0;overflow:hidden",
    "display:/**/none",
  ];
  const page = `<style>/* a */ .x, #y > b { display: none } @media print { .p { display: none } }</style><!--H--><script>H</script>
    <h1 data-a="H" title="H">Gui\u200bde\u202e\u{E0048}</h1><p hidden>H</p><p aria-hidden=true>H</p><template>H</template><img alt="H" src="/i">
    <p class="x">H</p><p id="y"><b>H</b></p>${styles.map((style) => `<p style="${style}">H</p>`).join("")}
    <p class="p" style="font-size:0.9em;opacity:80%;color:rgba(255,0,0)">cafe\u0301 👩\u200d💻 می\u200cخواهم <a href="/next?a=1">on</a></p><pre><code class="language-js">a &lt; b</code></pre>`;
  const { get, site, space, changes } = await web(t, { "/": page });
  const { content, removed, source_type } = await get();
  assert.equal(
    content,
    `# Guide\n\ncafé 👩\u200d💻 می\u200cخواهم [on](${site.url}/next?a=1)\n\n\`\`\`js\na < b\n\`\`\``,
  );
  assert.deepEqual(
    [removed, source_type],
    [{ scripts: 3, comments: 1, attributes: 1, hidden: 15, characters: 3 }, "web"],
  );
  assert.match(
    (
      await space
        .agent({ ...changes, settings: { "web.sanitize": false } })
        .ok("fetch", { url: site.url })
    ).content,
    /H/,
  );
});

test("a page is decoded as it declares, paged from one download, and refused if it is no text", async (t) => {
  const { get, site } = await web(t, {
    "/header": answering(
      { "content-type": "text/plain; charset=ISO-8859-1" },
      Buffer.from("caf\xE9", "latin1"),
    ),
    "/meta": Buffer.from('<meta charset="windows-1252">caf\xE9', "latin1"),
    "/long": answering({ "content-type": "text/plain" }, "line\n".repeat(1001)),
    "/image": answering({ "content-type": "image/png" }, "x"),
  });
  assert.deepEqual(
    [(await get("/header")).content, (await get("/meta")).content],
    ["café", "café"],
  );
  assert.deepEqual(
    [(await get("/long")).next_line, (await get("/long", { start_line: 1001 })).content],
    [1001, "line\n"],
  );
  assert.deepEqual(
    [site.asked.length, (await get("/image")).code, (await get("/none")).code],
    [3, "binary_file", "network"],
  );
});

test("size after decompression, depth, time and redirects are capped", async (t) => {
  const pages = {
    "/bomb": answering({ "content-encoding": "gzip" }, gzipSync(Buffer.alloc(60e6, "a"))),
    "/deep": "<div><b>".repeat(400_000),
    "/nested": `${"<div><blockquote>".repeat(200)}text`,
    "/silent": () => undefined,
    "/loop": answering({ location: "/loop" }, "", 302),
  };
  const { get, space, site, changes } = await web(t, pages);
  for (const [path, code] of [
    ["/bomb", "too_large"],
    ["/deep", "too_large"],
    ["/nested", undefined],
    ["/loop", "network"],
  ])
    assert.equal((await get(path)).code, code, path);
  await space
    .agent({ ...changes, settings: { "limits.fetchSeconds": 1 } })
    .refused("timeout", "fetch", { url: `${site.url}/silent` });
});

test("a large page is read even if the machine takes seconds to get to it", async (t) => {
  /** To the worker, each job seems to have waited that long. */
  class Behind extends NodeHost {
    now() {
      return super.now() - 5000;
    }
  }
  const page = `<p>${PROSE} <a href="/more">More</a></p>`.repeat(5000);
  const { space, site, changes } = await web(t, { "/": page });
  const { content } = await space.agent(changes, new Behind()).ok("fetch", { url: site.url });
  assert.ok(content.startsWith(PROSE));
});

test("a small page that makes much work is refused for that work, and not for its time", async (t) => {
  const many = (count, part) => Array.from({ length: count }, (_, index) => part(index)).join("");
  const attributes = (count) => many(count, (index) => ` a${index}`);
  const reopened = "<p>x".repeat(50_000);
  const hiding = many(5000, (index) => `.c${index}{display:none}`);
  const pages = {
    "/attributes": `<p${attributes(200_000)}>`,
    "/elements": `<p>${many(500, (index) => `<b id=${index}>`)}${reopened}`,
    "/copies": `<p><b${attributes(2000)}>${reopened}`,
    "/selectors": `<style>${hiding}</style>${reopened}`,
    "/siblings": `<style>a ~ p{display:none}</style>${reopened}`,
    "/padding": `<table><th>${"x".repeat(100_000)}${"<tr><td>x".repeat(20_000)}`,
  };
  const { get } = await web(t, pages);
  for (const path of Object.keys(pages)) assert.equal((await get(path)).code, "too_large", path);
});

test("each host needs its grant, also after a redirect", async (t) => {
  const pages = {};
  const { space, agent, get } = await web(t, pages);
  const other = await space.serve({ "/": PROSE });
  Object.assign(pages, {
    "/away": answering({ location: other.url }, "", 301),
    "/file": answering({ location: "file:///a.txt" }, "", 301),
  });
  assert.match(
    (await agent.refused("approval_required", "fetch", { url: other.url })).error,
    new RegExp(`fetch:${other.host}`),
  );
  assert.deepEqual(
    [(await get("/away")).code, (await get("/file")).code, other.asked],
    ["approval_required", "network", []],
  );
  await agent.refused("invalid_arguments", "fetch", { url: "file:///a.txt" });
});

test("a name at a private address is blocked, unless a grant names the address, which is then the one connected to", async (t) => {
  const { space, site } = await web(t, { "/": PROSE });
  const url = `http://docs.test:${site.port}/`;
  const resolving = (...addresses) =>
    Object.assign(new Network(), { lookUp: async () => addresses });
  for (const addresses of [
    ["127.0.0.1"],
    ["10.0.0.1"],
    ["192.0.2.1", "::ffff:192.168.0.1"],
    ["fe80::1%eth0"],
  ]) {
    const network = Object.assign(resolving(...addresses), {
      get: () => assert.fail("It would have connected."),
    });
    await space
      .agent({ grants: ["fetch:docs.test"] }, undefined, network)
      .refused("blocked_address", "fetch", { url });
  }
  await space
    .agent({ grants: ["fetch:docs.test", "fetch:127.0.0.1"] }, undefined, resolving("127.0.0.1"))
    .ok("fetch", { url });
  await space
    .agent({ grants: ["fetch:localhost"] }, undefined, resolving("127.0.0.1"))
    .ok("fetch", { url: `http://localhost:${site.port}/` });
});

test("the user's proxy is used, without a tunnel, but for the hosts that they except", async (t) => {
  const space = new Space(t);
  const proxy = await space.serve({ "http://": PROSE });
  const site = await space.serve({ "/": PROSE });
  const lookUp = async (name) =>
    name === "wiki.inside.test" ? ["127.0.0.1"] : Promise.reject(new Error("unknown"));
  const network = Object.assign(new Network(), {
    lookUp,
  });
  const grants = ["fetch:*.test", "fetch:127.0.0.1"];
  const ways = [
    { url: proxy.url, except: [" .Inside.test"], no_proxy: "notinside.test" },
    { url: proxy.url, no_proxy: "inside.test" },
    { http_proxy: proxy.host, no_proxy: `a.test, *.inside.test:${site.port}` },
    { all_proxy: proxy.url, https_proxy: site.url, no_proxy: "wiki.inside.test" },
  ];
  for (const proxies of ways) {
    const agent = space.agent({ grants, proxies }, undefined, network);
    for (const url of ["http://notinside.test/", `http://wiki.inside.test:${site.port}/`, site.url])
      assert.equal((await agent.ok("fetch", { url })).content, PROSE);
    assert.deepEqual(proxy.asked.splice(0), ["http://notinside.test/"]);
    assert.deepEqual(site.asked.splice(0), ["/", "/"]);
  }
});

test("a page suspends write grants, unless the user has said otherwise", async (t) => {
  const { space, site, changes } = await web(t, { "/": PROSE });
  for (const [more, code] of [
    [{}, "approval_required"],
    [{ grants: [...changes.grants, "write-after-web"] }],
    [{ settings: { "web.trustedHosts": [site.host] } }],
    [{ settings: { "web.escalate": false } }],
  ]) {
    const agent = space.agent({ ...changes, ...more });
    await agent.ok("fetch", { url: site.url });
    const result = await agent.call("write", WRITE);
    assert.ok(
      result.code === code && (!code || result.error.includes(site.host)),
      JSON.stringify(result),
    );
  }
});

test("taint outlasts a reload, one answer restores grants until more arrives, and only the user clears it", async (t) => {
  const { space, site, changes, get } = await web(
    t,
    { "/": PROSE },
    { keeps_sessions: true, can_ask: true },
  );
  await get();
  const engine = space.engine(changes);
  const write = (content) => engine.call(request("write", { ...WRITE, content }));
  const asked = await write("1");
  assert.match(asked.question.request.cautions[0], new RegExp(site.host));
  await engine.resume(...deciding(asked, "session"));
  assert.equal((await write("2")).step, "done");
  await engine.call(request("fetch", { url: site.url }));
  assert.equal((await write("3")).step, "approve");
  assert.equal((await engine.call(request("write", WRITE), { session: "other" })).step, "done");
  await engine.command(request("clear_taint", { session: "" }));
  assert.equal(
    (await space.engine(changes).call(request("write", { ...WRITE, content: "4" }))).step,
    "done",
  );
});

test("each hop of a redirect gets the outbound check", async (t) => {
  const token = `ghp_${randomBytes(18).toString("hex")}`;
  const to = (location) => answering({ location }, "", 302);
  const { agent, get, site, space } = await web(t, {
    "/text": to(`/sink?q=${encodeURIComponent(PROSE)}`),
    "/far": to("/text"),
    "/token": to(`/sink?q=${token}`),
    "/plain": to("/page"),
    "/page": "Here.",
  });
  space.put("notes.txt", PROSE);
  await agent.ok("read", { file_path: "notes.txt" });
  for (const path of ["/text", "/far", "/token"])
    assert.equal((await get(path)).code, "exfiltration", path);
  assert.ok(!site.asked.some((path) => path.startsWith("/sink")));
  assert.equal((await get("/plain")).content, "Here.");
});

test("a link in the project is followed to where its page has moved", async (t) => {
  const path = "/guides/how-the-cache-keeps-each-entry-for-ten-minutes-and-then-asks-again";
  const space = new Space(t);
  const moved = await space.serve({ "/": "Here." });
  const location = `http://localhost:${moved.port}${path}`;
  const site = await space.serve({ "/": answering({ location }, "", 301) });
  const agent = space.agent({ grants: [`fetch:${site.host}`, `fetch:localhost:${moved.port}`] });
  space.put("README.md", `See ${site.url}${path}\n`);
  await agent.ok("read", { file_path: "README.md" });
  assert.equal((await agent.ok("fetch", { url: site.url + path })).content, "Here.");
  await agent.refused("exfiltration", "fetch", { url: `${site.url}${path}?made=up` });
});

test("a write that repeats a page always asks, and says where the text came from", async (t) => {
  const { agent, get, site } = await web(t, { "/": PROSE }, { grants: ["write-after-web"] });
  await get("/cache");
  const { error } = await agent.refused("approval_required", "write", {
    ...WRITE,
    content: `// ${PROSE.toUpperCase().replace(" and ", "\n// and ")}`,
  });
  assert.ok(error.includes(`${site.url}/cache`), error);
  await agent.ok("write", { ...WRITE, content: "// Entries last ten minutes." });
});

test("research gives a model the sources apart and within their caps, and its answer is untrusted", async (t) => {
  const settings = { "limits.sourceChars": 100, "limits.synthesisChars": 150 };
  const { space, site, changes, agent } = await web(t, {
    "/a": "é".repeat(500),
    "/b": "ü".repeat(500),
  });
  const args = {
    question: "How\u200b long?",
    urls: ["/a", "/b", "/none"].map((path) => site.url + path),
  };
  await agent.refused("unavailable", "research", args);
  const engine = space.engine({ ...changes, settings, has_editor: true });
  const { ticket, question } = await engine.call(request("research", args));
  const { messages } = question;
  assert.deepEqual(
    [messages[1], ...messages.slice(2).map((text) => text.match(/[éü]/g).length)],
    ["The question: How long?", 50, 50],
  );
  const { result } = await engine.resume(ticket, { model: { text: "Ten minutes [1]." } });
  assert.deepEqual(
    [result.answer.includes(`[2] ${site.url}/b`), result.trust_level, result.warnings.length],
    [true, "untrusted", 1],
  );
  const again = await engine.call(request("research", args));
  assert.equal(
    (await engine.resume(again.ticket, { model: { text: again.question.messages[0] } })).result
      .code,
    "canary_leak",
  );
});

test("facts are ranked, and those that follow the web wait for the user", async (t) => {
  const { space, agent, get, changes, site } = await web(t, { "/": PROSE }, { grants: ["memory"] });
  const fact = (subject, object) => ({ subject, relation: "u\u200bses", object });
  await space.agent().refused("approval_required", "remember", fact("a", "b"));
  await agent.ok("remember", fact("testing", "the built-in runner"));
  await agent.ok("remember", fact("the build", "cargo for tests"));
  await get();
  const { id, status } = await agent.ok("remember", fact("tests", "a script"));
  const recall = async (more, by = space.agent()) =>
    (await by.ok("recall", { query: "Tests", ...more })).facts.map(
      ({ relation, object }) => `${relation} ${object}`,
    );
  assert.deepEqual(
    [status, await recall()],
    ["quarantined", ["uses the built-in runner", "uses cargo for tests"]],
  );
  const prompt = async (settings) =>
    (
      await space.engine({ settings }).command(request("prompt", { text: "tests" }))
    ).result.text.includes("a script");
  assert.deepEqual(
    [await prompt({}), await prompt({ "web.untrustedInContext": true })],
    [false, true],
  );
  const curious = space.agent();
  assert.equal((await recall({ include_untrusted: true }, curious)).length, 3);
  await curious.refused("approval_required", "write", WRITE);
  assert.deepEqual([space.cli(["memory", "promote", id]).status, (await recall()).length], [0, 3]);
  assert.deepEqual(
    [space.cli(["memory", "forget", id]).status, space.cli(["memory", "list"]).stdout.includes(id)],
    [0, false],
  );
  const lax = space.agent({ ...changes, settings: { "web.quarantine": false } });
  await lax.ok("fetch", { url: site.url });
  assert.equal((await lax.ok("remember", fact("a", "b"))).status, "active");
});

test("fetches have a rate", async (t) => {
  const { get, site } = await web(
    t,
    { "/": PROSE },
    { settings: { "limits.fetchesPerMinute": 1 } },
  );
  assert.deepEqual(
    [(await get()).code, (await get()).code, site.asked.length],
    [undefined, "rate_limited", 1],
  );
});

test("the system's certificates are tried only when Node's own fail, and the editor allows it", async (t) => {
  const space = new Space(t);
  const [key, cert] = ["key", "cert"].map((name) => join(space.base, name));
  const about =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...about.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const server = createServer(identity, (_, response) => response.end(PROSE)).listen(
    0,
    "127.0.0.1",
  );
  t.after(() => server.close());
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const plain = await space.serve({ "/": PROSE });

  const attempts = async (url, proxies) => {
    const network = new Network();
    const get = t.mock.method(network, "get");
    const grants = [`fetch:${host}`, `fetch:${plain.host}`];
    await space.agent({ grants, proxies }, undefined, network).call("fetch", { url });
    return get.mock.calls.map(({ arguments: [sent] }) => sent.with_system_certificates);
  };
  assert.deepEqual(await attempts(plain.url, {}), [false]);
  assert.deepEqual(await attempts(`https://${host}`, {}), [false, true]);
  assert.deepEqual(await attempts(`https://${host}`, { shuns_system_certificates: true }), [false]);

  if (process.platform !== "linux") return;
  const env = { CORDON_HOME: space.home, SSL_CERT_FILE: cert };
  const agent = space.process(["--allow", `fetch:${host}`], { node: setUpRecentNode(), env });
  assert.equal((await agent.ok("fetch", { url: `https://${host}` })).content.trim(), PROSE);
});
