- name: a window has no numbers, and a model sees them
  files: { a.ts: "«line #\n×300»" }
  steps:
    - read: { file_path: a.ts, start_line: 2, line_count: 2 }
      gives:
        { content: "line 2\nline 3\n", total_lines: 300, lines_shown: [2, 3], truncated: true, next_line: 4, source_type: workspace }
      says: ["2\tline 2\n3\tline 3\n", start_line=4]
    - { read: { file_path: a.ts, start_line: 300 }, gives: { content: "line 300\n", truncated: false, next_line: null } }
    - { read: { file_path: a.ts, start_line: 301 }, fails: invalid_arguments, says: 300 lines }

- name: a read stops at a thousand lines, or at the result's limit
  files: { a.txt: "«x\n×2500»", wide.txt: "«#aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n×900»" }
  settings: { limits.maxResultChars: 10000 }
  steps:
    - { read: { file_path: a.txt }, gives: { lines_shown: [1, 1000], truncated: true, next_line: 1001 } }
    - { read: { file_path: wide.txt }, gives: { truncated: true }, hides: 200aaa }

- name: a long line is cut by characters, and can be read on
  files: { app.js: "«語×2000»end\nnext\n" }
  steps:
    - { read: { file_path: app.js }, gives: { truncated: true }, says: start_column=2001, hides: 語end }
    - { read: { file_path: app.js, start_column: 2001 }, gives: { content: "end\nnext\n" } }

- name: a file's type follows its content
  files:
    main.ts: "let a = 1;\n"
    logo.svg: <svg/>
    empty: ""
    cjk.md: a«語×9000»
    bm.txt: BM is not a bitmap
    page.png: <html>404</html>
    dot.dat: { bytes: "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x02\0\0\0\x03\x08\x06\0\0\0" }
    doc.pdf: "%PDF-1.4\n"
    fake.rs: "fn\0\0"
  steps:
    - { read: { file_path: main.ts }, gives: { file_type: text } }
    - { read: { file_path: logo.svg }, gives: { file_type: text, mime_type: image/svg+xml } }
    - { read: { file_path: empty }, gives: { content: "", total_lines: 0, truncated: false } }
    - { read: { file_path: cjk.md }, gives: { file_type: text, warnings: null } }
    - { read: { file_path: bm.txt }, gives: { file_type: text } }
    - { read: { file_path: page.png }, gives: { file_type: binary, content: null, data: null } }
    - { read: { file_path: dot.dat }, gives: { file_type: image, mime_type: image/png }, says: 2×3 }
    - { read: { file_path: doc.pdf }, gives: { file_type: pdf, data: JVBERi0xLjQK } }
    - { read: { file_path: fake.rs }, gives: { file_type: binary, size: 4 } }
    - { edit: { file_path: fake.rs, old_string: fn, new_string: x }, fails: binary_file }
    - { write: { file_path: doc.pdf, content: x }, fails: binary_file }

- name: a BOM outranks the argument, which outranks the setting
  files: { bom.txt: "\uFEFFé\r\n", be.txt: { utf16be: "\uFEFFé\r\n" }, bare.txt: { utf16le: "hi" }, old.txt: { bytes: "\xE9" } }
  settings: { encoding: windows1251 }
  steps:
    - { read: { file_path: bom.txt, encoding: shift_jis }, gives: { content: "é\n" } }
    - { read: { file_path: be.txt }, gives: { content: "é\n" } }
    - { read: { file_path: bare.txt }, gives: { file_type: binary } }
    - { read: { file_path: bare.txt, encoding: UTF-16LE }, gives: { content: hi } }
    - { read: { file_path: old.txt }, gives: { content: й } }
    - { read: { file_path: old.txt, encoding: latin1 }, gives: { content: é } }
    - { read: { file_path: old.txt, encoding: klingon }, fails: encoding }

- name: invalid bytes and invisible controls draw warnings
  files: { a.txt: { bytes: "caf\xE9\n" }, b.js: "ok\nif (a) { \u202E }\n" }
  steps:
    - { read: { file_path: a.txt }, gives: { content: "caf\uFFFD\n" }, says: "`encoding` argument" }
    - { read: { file_path: b.js }, gives: { content: "ok\nif (a) { \u202E }\n" }, says: on line 2 }

- name: a folder is not a file
  files: { src: { folder: true } }
  steps:
    - { read: { file_path: src }, fails: is_directory }
    - { write: { file_path: src, content: x }, fails: is_directory }
    - { edit: { file_path: src, old_string: a, new_string: b }, fails: is_directory }
