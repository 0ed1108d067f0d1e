const assert = require("node:assert/strict");
const vscode = require("vscode");
const { call, invoke, onDisk, put, set } = require("./window.cjs");

suite("language model tools", () => {
  test("read shows numbered lines", async () => {
    const { text } = await invoke("read", { file_path: "tidy-shop/src/prices.js", line_count: 1 });
    assert.match(text, /^1\texport const TAX_RATE = 0\.19;$/m);
  });

  test("a long result comes in parts that a chat passes on whole", async () => {
    put("long.txt", "a line of some length\n".repeat(900));
    const { parts, text } = await invoke("read", { file_path: "long.txt" });
    assert.ok(parts.length > 1 && parts.every((part) => part.value.length <= 8192));
    assert.match(text, /^900\ta line/m);
  });

  test("an image comes as an image", async () => {
    const { parts } = await invoke("read", { file_path: "assets/sales.png" });
    assert.equal(parts.at(-1).mimeType, "image/png");
  });

  test("write, edit and multiedit change the file", async () => {
    await invoke("write", { file_path: "tidy-shop/new.txt", content: "one\r\ntwo\r\n" });
    await invoke("edit", { file_path: "new.txt", old_string: "one", new_string: "1" });
    await invoke("multiedit", {
      file_path: "new.txt",
      edits: [{ old_string: "two\n", new_string: "2\n3\n" }],
    });
    assert.equal(onDisk("new.txt"), "1\r\n2\r\n3\r\n");
  });

  test("a *.asar file is a file to Cordon, and still an archive to other extensions", async () => {
    await invoke("write", { file_path: "tidy-shop/app.asar", content: "plain\n" });
    assert.match((await invoke("read", { file_path: "app.asar" })).text, /^1\tplain$/m);
    assert.ok(!process.noAsar);
  });

  test("refusals come back as text, and a workspace's settings lift no rule", async () => {
    const read = async (file_path) => (await invoke("read", { file_path })).text;
    assert.match(await read("../secret.env"), /Error \(path_traversal\)/);
    assert.match(await read("tidy-shop/.env"), /Error \(secret_file\)/);
    assert.match(await read(7), /Error \(invalid_arguments\)/);
  });

  test("a path that is in both folders needs the folder's name", async () => {
    assert.match((await invoke("read", { file_path: "README.md" })).text, /ambiguous_path/);
    assert.match((await invoke("read", { file_path: "notes/README.md" })).text, /# Notes/);
  });

  test("files.encoding is the encoding of files without a BOM", async () => {
    await invoke("edit", {
      file_path: "legacy/products.csv",
      old_string: "Café",
      new_string: "Crème",
    });
    assert.match(onDisk("legacy/products.csv", "latin1"), /\r\nCrème cloth;350\r\nKüchenrolle/);
  });

  test("a changed setting binds the next call", async () => {
    const read = () => call("read", { file_path: "tidy-shop/src/prices.js" });
    await set("deny", ["prices.js"]);
    assert.equal((await read()).code, "denied");
    await set("deny", undefined);
    assert.equal((await read()).total_lines, 9);
  });

  test("a cancelled call changes nothing", async () => {
    const source = new vscode.CancellationTokenSource();
    source.cancel();
    const result = await call(
      "write",
      { file_path: "tidy-shop/never.txt", content: "" },
      source.token,
    );
    assert.equal(result.code, "cancelled");
    assert.throws(() => onDisk("never.txt"));
  });
});
