- name: a patch in the envelope format adds, updates, moves and deletes
  files: { a.py: "def f():\r\n    return 1\r\ndef g():\r\n    return 1", old.txt: x }
  steps:
    - patch:
        input: "apply_patch <<'EOF'\r\n  *** Begin Patch \r\n*** Update File: a.py\r\n*** Move to: lib/a.py\r\n@@ def g():\r\n-    return 1\r\n+    return 2\r\n\r\n*** Add File: new.txt\r\n+hi\r\n+\r\n\r\n*** Delete File: old.txt\r\n*** End Patch\r\nEOF\r\n"
      gives: { files: [{ file_path: lib/a.py, action: move, from: a.py }, { action: create }, { action: delete }] }
      says: "rename from a.py"
    - holds: { lib/a.py: "def f():\r\n    return 1\r\ndef g():\r\n    return 2", new.txt: "hi\n\n", a.py: null, old.txt: null }
    - undo: {}
    - holds: { a.py: "def f():\r\n    return 1\r\ndef g():\r\n    return 1", old.txt: x, lib: null, new.txt: null }

- name: chunks match in order, and are pinned by an anchor or the end of the file
  files: { a.txt: "class A\n f\n x\nclass B\n f\n x\n\nx\n" }
  steps:
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n@@\n- x\n+ y\n*** End Patch" }, fails: match_count, gives: { found: 2, lines: [3, 6] } }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n@@  f\n- x\n+ y\n*** End Patch" }, fails: match_count }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n@@ class C\n- x\n+ y\n*** End Patch" }, fails: match_count, says: class C }
    - patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n@@ class A\n@@  f\n- x\n+ a\n@@ class B\n+ new\n@@\n\n-x\n+z\n*** End of File\n@@\n+last\n*** End Patch" }
    - holds: { a.txt: "class A\n f\n a\nclass B\n new\n f\n x\n\nz\nlast\n" }

- name: a patch overlooks spacing and typography, says so, and keeps the context's own bytes
  files: { a.txt: "it’s here  \nold\n" }
  steps:
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n it's here\n-old\n+new\n*** End Patch" }, says: typographic }
    - holds: { a.txt: "it’s here  \nnew\n" }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n it is here\n-new\n+x\n*** End Patch" }, fails: match_count, gives: { found: 0, closest: { line: 1 } } }

- name: hunks that are out of order apply, unless that leaves a choice
  files: { a.txt: "one\ntwo\n", b.txt: "one\none\ntwo\n" }
  steps:
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n@@\n-two\n+2\n@@\n-one\n+1\n*** End Patch" }, holds: { a.txt: "1\n2\n" } }
    - { patch: { patch: "*** Begin Patch\n*** Update File: b.txt\n@@\n-two\n+2\n@@\n-one\n+1\n*** End Patch" }, fails: match_count }

- name: unified diffs as models write them
  files: { a.txt: "1\r\n2\r\n\r\n3\r\n4\r\n5\r\n", b.sql: "-- a\nsame\nsame\n" }
  steps:
    - patch: { patch: "Here you go:\n```diff\n--- a.txt\n+++ a.txt\n@@ -9,9 +9,2 @@\n 4\n-5\n+five\n@@ @@\n 2\n\n-3\n+three\n```\n- that is all\n" }
    - holds: { a.txt: "1\r\n2\r\n\r\nthree\r\n4\r\nfive\r\n" }
    - patch: { patch: "--- b.sql.orig\t2026-01-01\n+++ b.sql\t2026-01-02\n@@ -1 +1 @@\n--- a\n+++ b\n@@ -3 +3 @@\n-same\n+other\n\\ No newline at end of file\n" }
    - holds: { b.sql: "++ b\nsame\nother" }
    - { patch: { patch: "--- a/a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n" }, fails: match_count }

- name: a patch is all or nothing
  files: { a.txt: "one\n", b.txt: "x\n", c.png: x }
  steps:
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n-one\n+two\n*** Add File: .env\n+x\n*** End Patch" }, fails: secret_file }
    - { patch: { patch: "*** Begin Patch\n*** Add File: new/c.txt\n+x\n*** Add File: b.txt\n+x\n*** End Patch" }, fails: already_exists }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n*** End Patch" }, fails: already_exists }
    - { patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Delete File: none.txt\n*** End Patch" }, fails: not_found }
    - { patch: { patch: "*** Begin Patch\n*** Add File: n\n+x\n*** Add File: n/m\n+x\n*** End Patch" }, fails: not_a_directory }
    - { patch: { patch: "*** Begin Patch\n*** Update File: c.png\n-x\n+y\n*** End Patch" }, fails: binary_file }
    - { patch: { patch: "*** Begin Patch\n*** Add File: ../x\n+x\n*** End Patch" }, fails: path_traversal }
    - { patch: { patch: "*** Begin Patch\n*** Add File: c.txt\n+cut sho" }, fails: invalid_patch, says: cut short }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.txt\none\n*** End Patch" }, fails: invalid_patch, says: Line 4 }
    - { patch: { patch: "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+two\nlost its space\n+three\n" }, fails: match_count }
    - { patch: { patch: "just words" }, fails: invalid_patch }

- name: one patch can take several steps on one file
  files: { a.txt: "a\n", b.txt: "b\n" }
  steps:
    - patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Add File: a.txt\n+1\n*** Update File: a.txt\n-1\n+2\n*** Update File: b.txt\n*** Move to: c.txt\n*** Add File: b.txt\n+new\n*** End Patch" }
    - holds: { a.txt: "2\n", b.txt: "new\n", c.txt: "b\n" }

- name: deleting a file and adding it again is guarded like a write
  files: { a.txt: "\uFEFFa\r\nb\r\n", full.txt: x }
  steps:
    - read: { file_path: a.txt }
    - patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Add File: a.txt\n+a\n+c\n*** End Patch" }
    - holds: { a.txt: "\uFEFFa\r\nc\r\n" }
    - put: { a.txt: "mine\n" }
    - { patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Add File: a.txt\n+a\n*** End Patch" }, fails: stale }
    - { patch: { patch: "diff --git a/full.txt b/full.txt\ndeleted file mode 100644\nindex e69de29..0000000\n" }, fails: match_count }
    - { patch: { patch: "--- /dev/null\n+++ b/cut.txt\n@@ -0,0 +1,50 @@\n+a\n" }, says: cut short }

- name: whatever takes the place of a deleted file is guarded like a write
  files: { a.txt: "«line #\n×100»", b.txt: "b\n", c.png: x }
  steps:
    - patch: { patch: &again "diff --git a/a.txt b/a.txt\ndeleted file mode 100644\n--- a/a.txt\n+++ /dev/null\ndiff --git a/a.txt b/a.txt\nnew file mode 100644\n--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1 @@\n+x\n" }
      fails: incomplete_content
    - patch: { patch: "diff --git a/a.txt b/a.txt\ndeleted file mode 100644\ndiff --git a/b.txt b/a.txt\ncopy from b.txt\ncopy to a.txt\n" }
      fails: incomplete_content
    - patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Update File: b.txt\n*** Move to: a.txt\n*** End Patch" }
      fails: incomplete_content
    - patch: { patch: "*** Begin Patch\n*** Delete File: a.txt\n*** Update File: c.png\n*** Move to: a.txt\n*** End Patch" }
      fails: incomplete_content
    - patch: { patch: "*** Begin Patch\n*** Add File: t\n+x\n*** Delete File: a.txt\n*** Update File: t\n*** Move to: a.txt\n*** End Patch" }
      fails: incomplete_content
    - patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n*** Move to: t\n*** Add File: a.txt\n+x\n*** Delete File: t\n*** End Patch" }
      fails: incomplete_content
    - read: { file_path: a.txt }
    - patch: { patch: *again }
    - holds: { a.txt: "x\n" }

- name: a file that is moved aside is not overwritten
  files: { a.txt: "«line #\n×100»" }
  steps:
    - patch: { patch: "*** Begin Patch\n*** Update File: a.txt\n*** Move to: old.txt\n*** Add File: a.txt\n+x\n*** End Patch" }
    - holds: { a.txt: "x\n", old.txt: "«line #\n×100»" }

- name: what a session has seen of a file moves with it
  files: { d/a.txt: "a\n", b.txt: "1\n", fd/x: "old text\n" }
  steps:
    - read: { file_paths: [d/a.txt, b.txt] }
    - put: { d/a.txt: "a\nmine\n" }
    - move: { from: d, to: e }
    - { write: { file_path: e/a.txt, content: b }, fails: stale }
    - patch: { patch: "*** Begin Patch\n*** Update File: b.txt\n*** Move to: c.txt\n-1\n+2\n*** End Patch" }
    - write: { file_path: c.txt, content: "3" }
    - { patch: { patch: "*** Begin Patch\n*** Delete File: fd/x\n*** Add File: fd\n+new text\n*** End Patch" }, says: [-old text, +new text] }

- name: undo does not clash with a change to the next line
  files: { a.txt: "a\nb\n" }
  steps:
    - edit: { file_path: a.txt, old_string: b, new_string: B }
    - put: { a.txt: "A\nB\nmine\n" }
    - undo: {}
    - holds: { a.txt: "A\nb\nmine\n" }

- name: a grant takes a folder in brackets literally
  grants: ["write:app/[id]/**"]
  steps:
    - write: { file_path: "app/[id]/a.tsx", content: x }
    - { write: { file_path: app/d/a.tsx, content: x }, fails: approval_required }

- name: a patch keeps a masked value in its file, and cannot copy it
  files: { a.py: "t = 'gh‹›p_Zx8Kq2LmN4vB7cR1tY6wE9aS3dF5gH0jP2uI'\n" }
  steps:
    - { read: { file_path: a.py }, as: a }
    - { patch: { patch: "*** Begin Patch\n*** Add File: b.py\n+$a.content*** End Patch" }, fails: placeholder }
    - { patch: { patch: "diff --git a/a.py b/b.py\ncopy from a.py\ncopy to b.py\n" }, fails: placeholder }
    - { patch: { patch: "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n $a.content+end\n*** End Patch" }, hides: Zx8K }
    - holds: { b.py: "t = 'gh‹›p_Zx8Kq2LmN4vB7cR1tY6wE9aS3dF5gH0jP2uI'\nend\n" }

- name: replace previews, checks its count, and changes many files as one
  files: { a.js: "tidy(); tidyAll();\r\n", lib/b.js: { utf16le: "\uFEFFtidy();\n" }, .env: tidy, c.md: tidy }
  steps:
    - replace: { old_string: tidy, new_string: clean, whole_word: true, include: "*.js" }
      gives: { found: 2, files: [{ file_path: a.js, replacements: 1 }, {}], change_id: null }
      says: ["+clean(); tidyAll();", expected_replacements=2]
    - { replace: { old_string: tidy, new_string: clean, expected_replacements: 2 }, fails: match_count, gives: { found: 4 } }
    - replace: { old_string: tidy, new_string: clean, whole_word: true, include: "*.js", expected_replacements: 2 }
    - holds: { a.js: "clean(); tidyAll();\r\n", lib/b.js: { utf16le: "\uFEFFclean();\n" } }
    - put: { .cordonreadonly: lib }
    - { replace: { old_string: clean, new_string: x, expected_replacements: 2 }, fails: read_only }

- name: a move never uncovers, hides or overwrites
  files: { .cordonignore: "/conf/private.txt\n/vault/*", conf/private.txt: x, app/.env: x, docs/a.txt: x, a.txt: a, b.txt: b, tools/settings.json: x }
  steps:
    - { move: { from: app/.env, to: env.txt }, fails: secret_file }
    - { move: { from: app, to: lib }, fails: approval_required }
    - { move: { from: conf, to: open }, fails: denied, hides: private }
    - { move: { from: docs, to: vault }, fails: denied }
    - { move: { from: docs, to: secrets }, fails: secret_file }
    - { move: { from: tools, to: .vscode }, fails: approval_required }
    - { move: { from: a.txt, to: b.txt }, fails: already_exists }
    - { move: { from: a.txt, to: a.txt }, fails: already_exists }
    - { move: { from: docs, to: docs/inner }, fails: invalid_arguments }
    - { move: { from: ., to: inner }, fails: invalid_arguments }
    - { move: { from: none, to: other }, fails: not_found }

- name: a move makes its folders, and undo brings later files back with it
  files: { docs/deep/a.txt: x, a.txt: a }
  steps:
    - { move: { from: docs, to: new/place/ }, gives: { files: [{ from: docs, file_path: new/place }] } }
    - put: { new/place/mine.txt: mine }
    - undo: {}
    - holds: { docs/deep/a.txt: x, docs/mine.txt: mine, new: null }
    - move: { from: a.txt, to: A.txt }
    - { glob: { pattern: "/*.txt" }, gives: { matches: [A.txt] } }
    - undo: {}
    - { glob: { pattern: "/*.txt" }, gives: { matches: [a.txt] } }

- name: a grant has to cover both ends of a move, and what is beneath
  files: { src/a/b.rs: x, src/c.rs: x }
  grants: ["write:src/**"]
  steps:
    - move: { from: src/a, to: src/b }
    - { move: { from: src/c.rs, to: c.rs }, fails: approval_required }

- name: delete takes a file, a link or an empty folder
  only: unix
  files: { a.bin: { bytes: "\0\xFF" }, ../out.txt: x, link: { link: ../out.txt }, empty: { folder: true }, full/a.txt: x, .env: x }
  steps:
    - delete: { file_path: a.bin }
    - delete: { file_path: link }
    - delete: { file_path: empty }
    - holds: { a.bin: null, link: null, empty: null, ../out.txt: x }
    - { delete: { file_path: full }, fails: is_directory }
    - { delete: { file_path: .env }, fails: secret_file }
    - { delete: { file_path: a.bin }, fails: not_found }
    - undo: {}
    - undo: {}
    - undo: {}
    - holds: { a.bin: { bytes: "\0\xFF" }, link: { link: ../out.txt }, empty: { folder: true } }
    - { undo: {}, fails: not_found }

- name: undo keeps later work, and stops at a conflict
  files: { a.txt: "«line #\r\n×9»" }
  steps:
    - { edit: { file_path: a.txt, old_string: "line 2", new_string: first }, as: first }
    - { edit: { file_path: a.txt, old_string: "line 8", new_string: second }, as: second }
    - undo: { change_id: $first.change_id }
    - holds: { a.txt: "«line #\r\n×7»second\r\nline 9\r\n" }
    - { undo: { change_id: $first.change_id }, fails: stale, says: already }
    - { undo: { change_id: "123" }, fails: invalid_arguments }
    - put: { a.txt: "«line #\r\n×7»mine\r\nline 9\r\n" }
    - { undo: {}, fails: stale, says: line 8 }
    - put: { a.txt: "top\n«line #\n×7»second\nline 9\n" }
    - undo: {}
    - holds: { a.txt: "top\n«line #\n×9»" }

- name: undo is bound by the rules, and leaves a new file that somebody has changed
  steps:
    - write: { file_path: new/a.txt, content: x }
    - put: { new/a.txt: mine }
    - { undo: {}, fails: stale }
    - put: { new/a.txt: x, new/b.txt: mine, .cordonreadonly: a.txt }
    - { undo: {}, fails: read_only }
    - put: { .cordonreadonly: "" }
    - undo: {}
    - holds: { new/a.txt: null, new/b.txt: mine }

- name: undo cannot uncover a value
  files: { a.txt: "«pad\n×4»" }
  steps:
    - edit: { file_path: a.txt, old_string: "«pad\n×4»", new_string: "-----BEGIN PRI‹›VATE KEY-----\n«pad\n×4»" }
    - put: { a.txt: "-----BEGIN PRI‹›VATE KEY-----\n«pad\n×4»MIIEowIBAAKCAQEA7Zk3Qp9XwL2mVb8RtY4uHs6JdF1gNc5KeA0oPiUyTrEwQzX\n" }
    - { undo: {}, fails: placeholder, hides: MIIE }
