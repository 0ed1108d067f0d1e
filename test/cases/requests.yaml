- name: arguments are taken in the spellings that models use
  files: { a.txt: "«line #\n×9»" }
  steps:
    - { read: { filePath: a.txt, startLine: 2, lineCount: 2 }, gives: { lines_shown: [2, 3] } }
    - { read: { path: a.txt, offset: 0, limit: 1, encoding: null, explanation: why }, gives: { lines_shown: [1, 1] } }
    - cordon_edit: { path: a.txt, old_str: line 9, new_str: end }
    - multiedit: { filePath: a.txt, edits: [{ oldString: end, newString: last }], failFast: true }

- name: a bad request names what is wrong
  steps:
    - { request: "{not json", fails: invalid_arguments, says: not valid JSON }
    - { request: "[1]", fails: invalid_arguments }
    - { request: '{"args": {}}', fails: invalid_arguments }
    - { request: "«[×9000»", fails: invalid_arguments }
    - { bash: { command: ls }, fails: unknown_tool, says: multiedit }
    - { write: { content: x }, fails: invalid_arguments, says: file_path }
    - { read: { file_path: a, colour: 1 }, fails: invalid_arguments, says: [colour, start_line] }
    - { read: { file_path: a, path: b }, fails: invalid_arguments, says: twice }
    - { read: { file_path: a, start_line: 0 }, fails: invalid_arguments }
    - { read: { file_path: a, start_line: 1.5 }, fails: invalid_arguments }
    - { write: { file_path: a, content: 7 }, fails: invalid_arguments, says: content }

- name: each limit refuses by its name
  files: { fits.txt: «x×100», over.txt: «x×101» }
  settings: { limits.maxFileBytes: 100, limits.maxRequestBytes: 400, limits.maxEdits: 1 }
  steps:
    - read: { file_path: fits.txt }
    - { read: { file_path: over.txt }, fails: too_large, says: maxFileBytes }
    - { write: { file_path: new.txt, content: «é×51» }, fails: too_large, says: maxFileBytes }
    - { edit: { file_path: fits.txt, old_string: x, new_string: xx, replace_all: true }, fails: too_large }
    - { write: { file_path: new.txt, content: «x×400» }, fails: too_large, says: maxRequestBytes }
    - multiedit: { file_path: fits.txt, edits: [{ old_string: a, new_string: b }, { old_string: b, new_string: c }] }
      fails: too_large
      says: maxEdits

- name: a short request for gigabytes of text is refused before they are made
  files: { a.txt: "«x\n×500000»" }
  steps:
    - { edit: { file_path: a.txt, old_string: x, new_string: «y×100000», replace_all: true }, fails: too_large, says: several times }
    - { edit: { file_path: a.txt, old_string: x, new_string: «y×100000», replace_all: true, loose: true }, fails: too_large }
    - { multiedit: { file_path: a.txt, edits: [{ old_string: x, new_string: «y×100000», replace_all: true }] }, fails: too_large }
    - { replace: { old_string: x, new_string: «y×100000» }, fails: too_large }

- name: what a change adds to all of its files together is limited
  files: { a: x, b: x, c: x, d: x, e: x, f: x, g: x, h: x, i: x, j: x, k: x, l: x, m: x, n: x, o: x, p: x, q: x, full: «z×100» }
  settings: { limits.maxFileBytes: 100 }
  steps:
    - { replace: { old_string: x, new_string: «y×100» }, fails: too_large, says: 16 times }
    - { patch: { patch: "«diff --git a/full b/copy#\ncopy from full\ncopy to copy#\n×17»" }, fails: too_large, says: 16 times }
    - replace: { old_string: x, new_string: «y×90», expected_replacements: 17 }

- name: a request may not hold too many values, but its texts may hold any signs
  steps:
    - { request: '{"tool": "ls", "args": {"path": "\\", "more": [«0,×300000»0]}}', fails: too_large, says: items and fields }
    - write: { file_path: a.txt, content: '"«[,×300000»' }

- name: a tool that takes path also takes it as file_path
  files: { a.txt: x, b.txt: x }
  steps:
    - { grep: { pattern: x, file_path: a.txt }, says: a.txt, hides: b.txt }
