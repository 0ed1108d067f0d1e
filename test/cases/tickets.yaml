- name: arguments are taken as models send them
  files: { a.txt: "one\ntwo\nthree\n", b.md: "two\n" }
  steps:
    - { read: { path: a.txt, offset: "2", limit: "1", repo: "", file_paths: [] }, gives: { content: "two\n" } }
    - { read: { file_path: a.txt, view_range: [2, 3] }, gives: { lines_shown: [2, 3] } }
    - { read: { file_path: a.txt, tail: 1 }, gives: { content: "three\n" } }
    - { read: { file_path: a.txt, start_line: -9 }, gives: { lines_shown: [1, 3] } }
    - { read: { file_path: a.txt, offset: many }, fails: invalid_arguments, says: offset }
    - { grep: { pattern: two, glob: "*.txt", output_mode: files_with_matches, -n: true }, gives: { files: [a.txt] } }
    - { grep: { pattern: TWO, -i: "false", type: md }, gives: { matches: [] } }
    - { multiedit: { file_path: a.txt, edits: '[{"old_string": "one", "new_string": ""}]' }, holds: { a.txt: "\ntwo\nthree\n" } }
    - { read: { file_path: x/../a.txt }, fails: path_traversal, says: a.txt }

- name: newlines that are escaped twice draw a warning, and those in a string do not
  steps:
    - { write: { file_path: a.md, content: '# Title\n\n- one\n- two\n- three\n' }, says: Warning }
    - { write: { file_path: a.py, content: "print('a\\nb\\nc\\nd\\n')\nprint(1)\n" }, hides: Warning }

- name: the new lines of a loose patch take the file's indentation
  files: { a.py: "def f(x):\n    if x:\n        a()\n        b()\n", Makefile: "all:\n\tcc a.c\n\tcc b.c\n" }
  steps:
    - patch: { patch: "*** Begin Patch\n*** Update File: a.py\n--- a/a.py\n+++ b/a.py\n@@\n     a()\n-    b()\n+    if y:\n+        c()\n*** End Patch" }
      holds: { a.py: "def f(x):\n    if x:\n        a()\n        if y:\n            c()\n" }
    - patch: { patch: "*** Begin Patch\n*** Update File: Makefile\n@@\nall:\n     cc a.c\n-    cc b.c\n+    cc c.c\n*** End Patch" }
      holds: { Makefile: "all:\n\tcc a.c\n\tcc c.c\n" }

- name: a folder is deleted whole or not at all, and comes back with its empty folders
  files: { d/a.txt: "a\n", d/e/b.txt: "b\n", d/empty: { folder: true }, s/a.txt: x, s/.env: "A=1\n", h/plans/x: x, r/frozen.txt: x }
  settings: { deny: [plans/], readOnly: [frozen.txt] }
  steps:
    - { delete: { file_path: d }, fails: is_directory, says: recursive }
    - { delete: { file_path: d, recursive: true }, says: with 2 files, holds: { d: null } }
    - { undo: {}, holds: { d/e/b.txt: "b\n" } }
    - { ls: { path: d/empty }, gives: { entries: [] } }
    - { delete: { file_path: s, recursive: true }, fails: secret_file }
    - { delete: { file_path: h, recursive: true }, fails: denied, hides: plans }
    - { delete: { file_path: r, recursive: true }, fails: read_only }
    - { delete: { file_path: ., recursive: true }, fails: is_directory }

- name: deleting a folder follows no link
  only: unix
  files: { d/out: { link: ../keep }, keep/a.txt: x }
  steps:
    - { delete: { file_path: d, recursive: true }, holds: { d: null, keep/a.txt: x } }

- name: replace takes a regular expression and ignored files, and names the secret files that it skips
  files: { a.php: "log(1); log(22);\r\n", gen/b.php: "log(3);\n", .gitignore: "gen/\n", .env: "A=log(4)\n" }
  steps:
    - { replace: { old_string: 'log\((\d+)\)', new_string: x, regex: true }, gives: { found: 2, secret_files: [.env] }, hides: follow_symlinks }
    - { replace: { old_string: 'log\((\d+)\)', new_string: $2, regex: true }, fails: invalid_arguments }
    - replace: { old_string: 'log\((\d+)\)', new_string: "$1_of($this, $$1)", regex: true, include_ignored: true, expected_replacements: 3 }
      holds: { a.php: "1_of($this, $1); 22_of($this, $1);\r\n", gen/b.php: "3_of($this, $1);\n" }
    - { replace: { old_string: 1_of, new_string: $1, expected_replacements: 1 }, holds: { a.php: "$1($this, $1); 22_of($this, $1);\r\n" } }

- name: grep counts by file, and says first that a named file was not searched
  files: { a.txt: "x\nx\n", b.txt: "x\n", c.bin: x }
  steps:
    - { grep: { pattern: x, output: count }, gives: { total_matches: 3, counts: [{ file_path: a.txt, count: 2 }, { file_path: b.txt, count: 1 }] }, says: "a.txt:2" }
    - { grep: { pattern: x, path: c.bin }, says: was not searched, hides: No matches }

- name: ls counts the dot files that it leaves out
  files: { .github/ci.yml: x, a.txt: x }
  steps:
    - { ls: {}, gives: { hidden: 1 }, says: show_hidden }
    - { ls: { show_hidden: true }, hides: show_hidden }

- name: changes shows what the session's changes come to, without what others did or what is undone
  files: { d/a.txt: "one\n«line #\n×9»", b.txt: "b\n" }
  steps:
    - { changes: {}, gives: { changes: [] } }
    - { edit: { file_path: d/a.txt, old_string: one, new_string: two }, as: first }
    - { move: { from: d, to: e }, as: moved }
    - edit: { file_path: e/a.txt, old_string: two, new_string: three }
    - write: { file_path: gone.txt, content: "brief\n" }
    - delete: { file_path: gone.txt }
    - edit: { file_path: b.txt, old_string: b, new_string: undone }
    - undo: {}
    - put: { e/a.txt: "three\n«line #\n×9»«\n×9»theirs\n" }
    - edit: { file_path: e/a.txt, old_string: line 5, new_string: five }
    - { changes: { diff: true }, says: ["-one\n+three", rename from d, +five, "edit (undone)"], hides: [+two, brief, +undone, theirs] }
    - { changes: { path: b.txt }, gives: { diff: "" } }
    - { undo: { since: $moved.change_id, change_id: $first.change_id }, fails: invalid_arguments }
    - { undo: { since: "0" }, fails: invalid_arguments }
    - { undo: { since: $moved.change_id }, holds: { d/a.txt: "two\n«line #\n×9»«\n×9»theirs\n", e: null, b.txt: "b\n" } }

- name: an undo of several changes is all or none
  files: { a.txt: "a\n", b.txt: "b\n" }
  steps:
    - { edit: { file_path: a.txt, old_string: a, new_string: A }, as: first }
    - edit: { file_path: b.txt, old_string: b, new_string: B }
    - put: { a.txt: "theirs\n" }
    - { undo: { since: $first.change_id }, fails: stale }

- name: changes shows no line of an env file
  files: { .env: "OLD=swordfish\n" }
  grants: [write, env]
  steps:
    - env: { file_path: .env, set: { PORT: "1" } }
    - { changes: { diff: true }, says: its lines are not shown, hides: swordfish }

- name: a hunk at the wrong depth stays in the block that it names
  files: { a.py: &twins "class A:\n    def g(self):\n        y = 1\n\n\ndef h():\n    y = 1\n", b.py: *twins }
  steps:
    - patch: { patch: "*** Begin Patch\n*** Update File: a.py\n@@ def g(self):\n-    y = 1\n+    y = 2\n*** End Patch" }
      holds: { a.py: &changed "class A:\n    def g(self):\n        y = 2\n\n\ndef h():\n    y = 1\n" }
    - patch: { patch: "--- a/b.py\n+++ b/b.py\n@@ -3 +3 @@ def g(self):\n-    y = 1\n+    y = 2\n" }
      holds: { b.py: *changed }

- name: a group as sed writes it is refused, and not written into the file
  files: { a.js: "f(a)\n" }
  steps:
    - { replace: { old_string: 'f\((a)\)', new_string: 'g(\1)', regex: true, expected_replacements: 1 }, fails: invalid_arguments, says: $1 }

- name: a credential in a log is masked between colour codes
  files: { a.log: "\e[32mghp_‹›Zx8Kq2LmN4vB7cR1tY6wE9aS3dF5gH0jP2uI\e[0m\n\e[36mapi_key\e[0m=\e[35mk7Q‹›w8snR8EUYGQNeVypcsZt\e[0m\nend\n" }
  steps:
    - { read: { file_path: a.log }, hides: [Zx8Kq2LmN4vB, w8snR8EUYGQ] }
    - { grep: { pattern: "Zx8K|w8sn" }, gives: { matches: [] } }
    - { edit: { file_path: a.log, old_string: end, new_string: done }, hides: [Zx8Kq2LmN4vB, w8snR8EUYGQ] }

- name: no diff shows a value from an env file after its file has left that folder, or come back
  files: { web/.env: "TOKEN=k7Q‹›w8snR8EUYGQNeVypcsZt\n", web/a.txt: "saw k7Q‹›w8snR8EUYGQNeVypcsZt\nend\n" }
  steps:
    - read: { file_path: web/a.txt }
    - { write: { file_path: web/a.txt, content: "end\n" } }
    - move: { from: web/a.txt, to: a.txt }
    - { changes: { diff: true }, hides: w8snR8EUYGQ }
    - put: { web/a.txt: "saw k7Q‹›w8snR8EUYGQNeVypcsZt\n" }
    - { read: { file_path: web/a.txt }, as: seen }
    - patch: { patch: "*** Begin Patch\n*** Update File: web/a.txt\n*** Move to: b.txt\n-$seen.content+x\n*** End Patch" }
    - { undo: {}, hides: w8snR8EUYGQ }
