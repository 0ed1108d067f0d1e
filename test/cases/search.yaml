- name: grep gives lines in the order of their paths, in every encoding and line ending
  files: { b.rs: "fn Beta() {}\n", a/c.rs: "// x\r\nfn beta2() {}\r\n", a.rs: "\uFEFFfn beta() {}", wide.rs: { utf16be: "\uFEFFfn beta3() {}\n" }, a/c.md: "fn beta() {}\n" }
  steps:
    - grep: { pattern: '^fn beta\d?\(\) \{\}$', include: "*.RS" }
      gives:
        matches: [{ file_path: a.rs, line: 1, text: "fn beta() {}" }, { file_path: a/c.rs, line: 2 }, { file_path: b.rs }, { file_path: wide.rs }]
        truncated: false
        source_type: workspace
    - { grep: { pattern: Beta, case_sensitive: true, output: files }, gives: { files: [b.rs], matches: null } }
    - { grep: { pattern: "beta(", literal: true, output: count }, gives: { total_matches: 3 } }
    - { grep: { pattern: beta, whole_word: true, include: "!*.md", output: files }, gives: { files: [a.rs, b.rs] } }
    - { grep: { pattern: beta, path: a, include: "a/*.md, *.txt", output: files }, gives: { files: [a/c.md] } }
    - { grep: { pattern: beta, path: a/c.rs }, gives: { matches: [{ file_path: a/c.rs }] } }

- name: grep searches the workspace's encoding, and folds case past ASCII
  files: { a.txt: { bytes: "Caf\xE9 noir\n" }, b.txt: "\uFEFF\u212Aelvin\n" }
  settings: { encoding: windows-1252 }
  steps:
    - { grep: { pattern: CAFÉ }, gives: { matches: [{ text: Café noir }] } }
    - { grep: { pattern: kelvin, output: files }, gives: { files: [b.txt] } }

- name: a match stays on its line unless multiline is set
  files: { a.txt: "one\r\ntwo\r\n\r\nthree\n" }
  steps:
    - { grep: { pattern: 'one\s+two' }, gives: { matches: [] } }
    - { grep: { pattern: 'one\ntwo' }, fails: invalid_pattern, says: multiline }
    - { grep: { pattern: 'one\ntwo', multiline: true }, gives: { matches: [{ line: 1, text: "one\ntwo" }] } }
    - { grep: { pattern: "^$" }, gives: { matches: [{ line: 3 }] } }
    - { grep: { pattern: "", output: count }, gives: { total_matches: 4 } }
    - grep: { pattern: two, context: 2 }
      gives: { matches: [{ before: [one], after: ["", three] }] }
      says: "1-one\n2:two\n3-\n4-three\n"

- name: grep stops at max_matches and pages with offset
  files: { a.txt: "«hit #\n×3»", b.txt: "«hit #\n×2»" }
  steps:
    - { grep: { pattern: hit, max_matches: 2 }, gives: { matches: [{ line: 1 }, { line: 2 }], truncated: true, next_offset: 2 } }
    - { grep: { pattern: hit, max_matches: 2, offset: 2 }, gives: { matches: [{ line: 3 }, { file_path: b.txt }], next_offset: 4 } }
    - { grep: { pattern: hit, max_matches: 1, offset: 4 }, gives: { matches: [{ file_path: b.txt, line: 2 }], truncated: false } }
    - { grep: { pattern: hit, max_matches: 1, output: files }, gives: { files: [a.txt], truncated: true } }
    - { grep: { pattern: hit, max_matches: 1, output: count }, gives: { total_matches: 5, truncated: false }, says: offset=1 }
    - { grep: { pattern: hit, offset: 1, output: count }, gives: { total_matches: 5, counts: [{ file_path: b.txt, count: 2 }] } }

- name: results keep to their room, and a long line shows a window
  files: { a.txt: "«hit #\n×500»", min.js: "«a;×9000»needle()«b;×9000»" }
  settings: { limits.maxResultChars: 1000 }
  steps:
    - { grep: { pattern: hit, max_matches: 9999 }, gives: { truncated: true }, says: offset=, hides: hit 99 }
    - { grep: { pattern: needle }, says: ["…", "a;needle()b;"] }

- name: a bad pattern is explained
  files: { a.txt: "«a×5000»!\n" }
  steps:
    - { grep: { pattern: "f(" }, fails: invalid_pattern, says: [unclosed group, literal] }
    - { grep: { pattern: "(?<=a)b" }, fails: invalid_pattern, says: look-around }
    - { grep: { pattern: '(\w{500}){500}' }, fails: invalid_pattern, says: too big }
    - { grep: { pattern: "«a×4097»" }, fails: too_large, says: limits.maxPatternChars }
    - { grep: { pattern: a, output: all }, fails: invalid_arguments, says: count }
    - { grep: { pattern: "^(a+)+$" }, gives: { matches: [] } }
    - { glob: { pattern: "{a,b" }, fails: invalid_pattern }
    - { glob: { pattern: "../*" }, fails: path_traversal }
    - { glob: { pattern: "$BASE/elsewhere/*" }, fails: outside_workspace }
    - { glob: { pattern: "*", path: a.txt }, fails: not_a_directory }
    - { ls: { path: missing }, fails: not_found }

- name: a search counts what it skipped
  files: { .env: needle, .aiignore: hidden, hidden/a.txt: needle, .gitignore: "*.log", a.log: needle, node_modules/a.js: needle, a.png: needle, a.dat: "needle\0", big.txt: "needle« ×200»", link: { link: a.log } }
  settings: { limits.maxFileBytes: 100 }
  steps:
    - grep: { pattern: needle }
      gives: { matches: [], skipped: { secret: 1, denied: 1, ignored: 2, binary: 2, too_large: 1, symlink: 1, unreadable: 0 } }
      says: "Skipped: 1 secret"
    - { grep: { pattern: needle, include_ignored: true, output: files }, gives: { files: [a.log, node_modules/a.js] } }

- name: the count of denied entries says nothing about their names
  files: { .cordonignore: "plan-*", plan-a.txt: x }
  steps:
    - { glob: { pattern: plan-a* }, gives: { skipped: { denied: 1 } } }
    - { glob: { pattern: plan-b* }, gives: { skipped: { denied: 1 } } }

- name: nested ignore files work as in git, and what is ignored can be named
  files: { .gitignore: "\uFEFFout/\r\n*.log\r\n", .git/info/exclude: mine.txt, mine.txt: x, pkg/.gitignore: "!keep.log\n/only.txt", pkg/keep.log: x, pkg/a.log: x, pkg/only.txt: x, pkg/sub/only.txt: x, out/a.log: x }
  steps:
    - { glob: { pattern: "*.{log,txt}" }, gives: { matches: [pkg/keep.log, pkg/sub/only.txt] } }
    - { glob: { pattern: "out/*" }, gives: { matches: [out/a.log] } }
    - { grep: { pattern: x, path: out, output: files }, gives: { files: [out/a.log] } }
    - read: { file_path: mine.txt }

- name: the repository above a root ignores files in it, unless it ignores the root
  files: { ../.git/HEAD: x, ../.gitignore: "project/*.o", a.o: x, a.c: x }
  steps:
    - { glob: { pattern: "*" }, gives: { matches: [a.c] } }
    - put: { ../.gitignore: "*" }
    - { glob: { pattern: "*" }, gives: { matches: [a.c, a.o] } }

- name: glob patterns
  files: { .github/ci.yml: x, a.YML: x, "app/[lang]/(shop)/page.tsx": x, "app/[...all]/page.tsx": x, app/l/page.tsx: x, src/a.rs: x, src/deep/b.rs: x }
  steps:
    - { glob: { pattern: "*.{yml,yaml}" }, gives: { matches: [.github/ci.yml, a.YML] } }
    - { glob: { pattern: "*.yml", case_sensitive: true }, gives: { matches: [.github/ci.yml] } }
    - { glob: { pattern: "src/*.rs" }, gives: { matches: [src/a.rs] } }
    - { glob: { pattern: "/src/*.rs" }, gives: { matches: [src/a.rs] } }
    - { glob: { pattern: "./src/**/*.rs" }, gives: { matches: [src/a.rs, src/deep/b.rs] } }
    - { glob: { pattern: "$ROOT/src/*/*" }, gives: { matches: [src/deep/b.rs] } }
    - { glob: { pattern: "app/[lang]/**" }, gives: { matches: ["app/[lang]/(shop)/page.tsx"] } }
    - { glob: { pattern: "**/[...all]/*" }, gives: { matches: ["app/[...all]/page.tsx"] } }
    - { glob: { pattern: "*.tsx", path: "app/[lang]" }, gives: { matches: ["app/[lang]/(shop)/page.tsx"] } }
    - { glob: { pattern: "*", path: src, include_dirs: true }, gives: { matches: [src/a.rs, src/deep, src/deep/b.rs] } }
    - { glob: { pattern: "*.rs", max_results: 1 }, gives: { matches: [src/a.rs], truncated: true } }
    - { glob: { pattern: "*.rs", max_results: 2 }, gives: { truncated: false } }

- name: ls names secret files, and never denied ones
  files: { b.txt: abc, src/a.rs: x, src/a.log: x, .env: x, site.pem: x, .cordonignore: plans/, plans/a.txt: x }
  steps:
    - ls: {}
      gives: { entries: [{ name: b.txt, type: file, size: 3 }, { name: site.pem, access: secret, size: null }, { name: src, type: directory }] }
    - ls: { show_hidden: true, depth: 2, ignore: ["*.log", "*.pem", .cordonignore] }
      gives: { entries: [{ name: .env, access: secret }, { name: b.txt }, { name: src }, { name: src/a.rs }] }
      hides: plans
    - { ls: { path: plans }, fails: denied }

- name: walks skip links, and when they follow them the rules bind the target
  only: unix
  files: { ../elsewhere/a.txt: needle, src/b.txt: needle, .env: needle, .cordonignore: /src/c.txt, src/c.txt: needle, out: { link: ../elsewhere }, src/loop: { link: .. }, alias: { link: src }, env.txt: { link: .env }, gone: { link: nowhere } }
  steps:
    - { grep: { pattern: needle, output: files }, gives: { files: [src/b.txt], skipped: { symlink: 5 }, warnings: null } }
    - grep: { pattern: needle, output: files, follow_symlinks: true }
      gives: { files: [alias/b.txt, src/b.txt], skipped: { secret: 2, denied: 2 } }
      says: ['"out" is a link that leads outside', back to a folder above]

- name: several roots are searched under their names, each file once
  roots: ["", inner, ../docs]
  files: { a.txt: hit, inner/b.txt: hit, ../docs/c.txt: hit }
  steps:
    - { grep: { pattern: hit, output: files }, gives: { files: [docs/c.txt, inner/b.txt, project/a.txt] } }
    - { glob: { pattern: "docs/*" }, gives: { matches: [docs/c.txt] } }
    - { ls: {}, gives: { entries: [{ name: docs }, { name: inner }, { name: project }] } }

- name: every vendor's rule file binds walks at any depth, and only tightens
  files: { .cursorignore: "\uFEFF# mine\r\n\r\nDATA/\r\n*.csv\r\n!open.csv\r\n", data/a.txt: x, a.csv: x, open.csv: x, sub/.rooignore: "!*.csv\n*.{p,q}", sub/b.csv: x, sub/a.p: x }
  steps:
    - { glob: { pattern: "*.{txt,csv,p}", include_ignored: true }, gives: { matches: [open.csv] } }
    - { read: { file_path: sub/b.csv }, fails: denied, gives: { rule: { source: ".cursorignore:4" } } }
    - { read: { file_path: a.cvs }, fails: not_found, hides: a.csv }
    - put: { .aiexclude: open.csv }
    - { glob: { pattern: "*.csv" }, gives: { matches: [] } }

- name: a rule file that cannot be read denies its folder
  files: { sub/.cordonignore: { folder: true }, sub/a.txt: x, other/.aiignore: { bytes: "caf\xE9" }, other/a.txt: x, a.txt: x }
  steps:
    - { glob: { pattern: "*" }, gives: { matches: [a.txt] } }
    - { read: { file_path: sub/a.txt }, fails: denied, says: cannot be read }

- name: a file that the user allows is found inside a denied folder
  files: { data/open.csv: x, data/closed.csv: x, .env: x }
  settings: { deny: [data], allow: [data/open.csv, .env] }
  steps:
    - { glob: { pattern: "*", include_dirs: true }, gives: { matches: [.env, data/open.csv] } }

- name: Cordon's own state is not walked
  roots: [../]
  steps:
    - write: { file_path: project/a.txt, content: x }
    - { glob: { pattern: "*" }, gives: { matches: [project/a.txt] } }

- name: several files are read within one budget
  files: { a.txt: "«line #\n×900»", b.txt: "two\n", .env: x }
  settings: { limits.maxResultChars: 3000 }
  steps:
    - read: { file_paths: [a.txt, .env, b.txt, c.txt] }
      gives: { files: [{ success: true, truncated: true }, { success: false, code: secret_file }, { content: "two\n" }, { code: not_found, file_path: c.txt }] }
      hides: line 300
    - { read: { file_paths: [] }, fails: invalid_arguments }
    - { read: { file_paths: [a.txt], file_path: b.txt }, fails: invalid_arguments }

- name: a granted folder is read and searched under the rules, and never written
  files: { ../lib/a.rs: "fn f() {}\n", ../lib/.env: fn, ../lib/up: { link: ../other.txt }, ../other.txt: x, a.rs: fn }
  grants: [write, "read:$BASE/lib"]
  steps:
    - { read: { file_path: $BASE/lib/a.rs }, gives: { file_path: $BASE/lib/a.rs } }
    - { grep: { pattern: fn, path: $BASE/lib, output: files }, gives: { files: [$BASE/lib/a.rs] } }
    - { grep: { pattern: fn, output: files }, gives: { files: [a.rs] } }
    - { read: { file_path: $BASE/lib/.env }, fails: secret_file }
    - { read: { file_path: $BASE/lib/up }, fails: symlink_escape }
    - { read: { file_path: $BASE/other.txt }, fails: outside_workspace }
    - { write: { file_path: $BASE/lib/b.rs, content: x }, fails: read_only }

- name: a granted folder above the workspace leaves the workspace writable
  grants: [write, "read:$BASE"]
  steps:
    - { write: { file_path: $ROOT/a.txt, content: x }, gives: { file_path: a.txt } }
    - { read: { file_path: $BASE/state/keys/state }, fails: denied }
