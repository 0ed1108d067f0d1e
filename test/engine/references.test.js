/** `references` without a language server, through the real parsers. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Space } from "../support/space.js";

/** In each, the first line is a comment, the second a string, and the third a use. */
const SOURCES = {
  "a.py": '# total\nx = "total"\ny = f"{cart.total}"\n',
  "a.js": '// total\nx = "total";\ny = { total };\n',
  "a.ts": "// total\nlet x = `total`;\nlet y: total;\n",
  "a.tsx": "// total\nlet x = <p>total</p>;\nlet y = <p id={cart.total} />;\n",
  "a.go": 'package a // total\nvar x = "total"\nvar y = cart.total\n',
  "a.rs": '// total\nconst X: &str = "total";\nfn f() { println!("{}", cart.total); }\n',
  "a.java": '// total\nclass A { String x = "total";\nint y = cart.total(); }\n',
  "a.c": '/* total */\nchar *x = "total";\nint y = cart->total;\n',
  "a.cpp": '// total\nauto x = "total";\nauto y = total::of();\n',
  "a.cs": '// total\nclass A { string x = "total";\nint y = cart.total; }\n',
  "a.php": "<?php // total\n$x = 'total';\n$y = $cart->total();\n",
  "a.rb": '# total\nx = "total"\ny = cart.total\n',
};

test("in every language, a comment or a string is no reference", async (t) => {
  const agent = new Space(t, { ...SOURCES, "notes.md": "total\n" }).agent();
  const found = await agent.ok("references", { file_path: "a.py", line: 3, name: "cart.total" });
  const expected = Object.keys(SOURCES)
    .sort()
    .map((path) => [path, 3]);
  assert.deepEqual(
    found.references.map(({ file_path, line }) => [file_path, line]),
    expected,
  );
  assert.deepEqual([found.exact, found.truncated], [false, false]);
});

test("each reference names the symbol around it, and a wrong call says what is wrong", async (t) => {
  const source =
    "class Cart:\n    @total.setter\n    def total(self): pass\n\n    def tax(self):\n        return self.total\n";
  const agent = new Space(t, { "a.py": source }).model();
  const { shown } = await agent.ok("references", { id: "a.py::Cart.total#method" });
  assert.match(shown, /by its spelling[^]*\n6 \(in Cart.tax\):return self.total\n/);
  await agent.refused("not_found", "references", { file_path: "a.py", line: 1, name: "total" });
  await agent.refused("invalid_arguments", "references", { name: "total" });
  await agent.refused("unavailable", "rename", { id: "a.py::Cart#class", new_name: "Bag" });
});
