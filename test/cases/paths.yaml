- name: traversal is refused with the exact message, even where it would stay inside
  files: { src/a.txt: x }
  steps:
    - read: { filePath: ../secret.env }
      fails: path_traversal
      gives: { error: 'Path validation: Path cannot contain ".." for security reasons', error_type: security }
    - { read: { file_path: src/../src/a.txt }, fails: path_traversal }
    - { read: { file_path: 'src\..\a.txt' }, fails: path_traversal }
    - { read: { file_path: "file:///$ROOT/src/%2e%2E/a.txt" }, fails: path_traversal }
    - { write: { file_path: src/.., content: x }, fails: path_traversal }

- name: names that only contain dots are ordinary
  steps:
    - write: { file_path: "app/[...slug]/page.tsx", content: a }
    - write: { file_path: ..notes/v1..v2.diff, content: b }
    - holds: { "app/[...slug]/page.tsx": a, ..notes/v1..v2.diff: b }

- name: every spelling of a path gives the same relative path back
  files: { src/a b.txt: x }
  steps:
    - { read: { file_path: ./src//a b.txt }, gives: { file_path: src/a b.txt } }
    - { read: { file_path: $ROOT/src/a b.txt }, gives: { file_path: src/a b.txt } }
    - { read: { file_path: "file:///$ROOT/src/a%20b.txt" }, gives: { file_path: src/a b.txt } }

- name: a sibling with the same prefix is outside, whether it exists or not
  files: { ../project-old/a.txt: private }
  steps:
    - { read: { file_path: $BASE/project-old/a.txt }, fails: outside_workspace }
    - { read: { file_path: $BASE/project-old/none.txt }, fails: outside_workspace }
    - { write: { file_path: $BASE/new.txt, content: x }, fails: outside_workspace }
    - { write: { file_path: ~/notes.txt, content: x }, fails: outside_workspace }

- name: what is not a path is refused
  files: { a.txt: x }
  steps:
    - { read: { file_path: "" }, fails: invalid_arguments }
    - { read: { file_path: "a.txt\0.png" }, fails: invalid_arguments }
    - { read: { file_path: "https://example.com/a.txt" }, fails: invalid_arguments }
    - { read: { file_path: «a/×3000» }, fails: invalid_arguments }
    - { read: { file_path: a.txt/b }, fails: not_a_directory }
    - { write: { file_path: new/, content: x }, fails: is_directory }

- name: links do not lead outside, dangling or not
  files:
    ../elsewhere/a.txt: private
    dir: { link: $BASE/elsewhere }
    up: { link: ../elsewhere/a.txt }
    chain: { link: up }
    dangling: { link: ../elsewhere/new.txt }
  steps:
    - { read: { file_path: dir/a.txt }, fails: symlink_escape }
    - { read: { file_path: dir/none.txt }, fails: symlink_escape }
    - { read: { file_path: chain }, fails: symlink_escape }
    - { write: { file_path: dir/sub/b.txt, content: x }, fails: symlink_escape }
    - { write: { file_path: dangling, content: x }, fails: symlink_escape }

- name: a link inside is written through and stays a link
  files: { real.md: "one\n", alias.md: { link: real.md }, later.md: { link: docs/new.md }, round: { link: ../project/real.md } }
  steps:
    - edit: { file_path: alias.md, old_string: one, new_string: two }
    - write: { file_path: later.md, content: new }
    - { read: { file_path: round }, gives: { content: "two\n" } }
    - holds: { real.md: "two\n", alias.md: { link: real.md }, docs/new.md: new, later.md: { link: docs/new.md } }

- name: a loop of links ends
  files: { a: { link: b }, b: { link: a } }
  steps:
    - { read: { file_path: a }, fails: io, says: loop }

- name: a root that is reached through a link takes both spellings
  files: { a.txt: x, ../via: { link: project } }
  roots: [../via]
  steps:
    - { read: { file_path: $BASE/via/a.txt }, gives: { file_path: a.txt } }
    - { read: { file_path: $ROOT/a.txt }, gives: { file_path: a.txt } }

- name: with several roots a path names its root, or exists in just one
  files: { README.md: first, only.txt: x, ../api/README.md: second, to-api: { link: ../api/README.md } }
  roots: [../project, ../api]
  steps:
    - { read: { file_path: api/README.md }, gives: { content: second, file_path: api/README.md } }
    - { read: { file_path: only.txt }, gives: { file_path: project/only.txt } }
    - { read: { file_path: to-api }, gives: { content: second } }
    - { read: { file_path: README.md }, fails: ambiguous_path }
    - { write: { file_path: new.txt, content: x }, fails: ambiguous_path }
    - { read: { file_path: onyl.txt }, fails: not_found, gives: { suggestions: [project/only.txt] } }

- name: two roots of one name are told apart
  files: { one/app/a.txt: first, two/app/a.txt: second }
  roots: [one/app, two/app]
  steps:
    - { read: { file_path: $ROOT/two/app/a.txt }, as: second }
    - { read: { file_path: $second.file_path }, gives: { content: second } }

- name: a name means its only twin under NFC and space folding
  files: { "Shot 9.41\u202FAM.txt": a, "cafe\u0301/menu.txt": b, "x\u00A0y": c, "x\u2003y": d }
  steps:
    - { read: { file_path: Shot 9.41 AM.txt }, gives: { content: a, file_path: "Shot 9.41\u202FAM.txt" } }
    - edit: { file_path: "caf\u00E9/menu.txt", old_string: b, new_string: B }
    - holds: { "cafe\u0301/menu.txt": B }
    - { read: { file_path: x y }, fails: not_found }

- name: a missing file suggests near names, but none that a rule hides
  files: { src/agent.ts: x, data/people.csv: x, .env: x }
  settings: { deny: [people.csv] }
  steps:
    - { read: { file_path: scr/agnet.ts }, fails: not_found, gives: { suggestions: [src/agent.ts], error_type: file_not_found } }
    - { read: { file_path: project/src/agent.ts }, fails: not_found, gives: { suggestions: [src/agent.ts] } }
    - { read: { file_path: data/peple.csv }, fails: not_found, hides: people }

- name: a backslash is part of a name
  only: unix
  steps:
    - write: { file_path: 'a\b', content: x }
    - holds: { 'a\b': x, a: null }

- name: Windows spellings of a path inside
  only: windows
  files: { src/App.ts: x }
  steps:
    - { read: { file_path: 'src\App.ts' }, gives: { file_path: src/App.ts } }
    - { read: { file_path: 'c:\BASE\Project\src\App.ts' }, gives: { file_path: src/App.ts } }
    - { read: { file_path: '\\?\C:\base\project\src\App.ts' }, gives: { content: x } }
    - { read: { file_path: "file:///c%3A/base/project/src/app.ts" }, gives: { content: x } }

- name: Windows spellings that lead elsewhere
  only: windows
  files: { a.txt: x, .env: x, credentials.json: x, share: { link: //server/share/a } }
  steps:
    - { read: { file_path: 'D:\base\project\a.txt' }, fails: outside_workspace }
    - { read: { file_path: "C:a.txt" }, fails: outside_workspace }
    - { read: { file_path: '\a.txt' }, fails: outside_workspace }
    - { read: { file_path: '\\server\share\a.txt' }, fails: outside_workspace }
    - { read: { file_path: '\\.\pipe\a' }, fails: outside_workspace }
    - { read: { file_path: share }, fails: symlink_escape }
    - { write: { file_path: nul.txt, content: x }, fails: not_a_file }
    - { write: { file_path: src/COM1, content: x }, fails: not_a_file }
    - { read: { file_path: ".env::$DATA" }, fails: invalid_arguments }
    - { read: { file_path: credentials.json. }, fails: invalid_arguments }
    - { read: { file_path: ".env " }, fails: invalid_arguments }
    - { read: { file_path: CREDEN~1 }, fails: secret_file }

- name: a dot or nothing between backslashes suggests no hidden name
  only: unix
  files: { data/a.txt: x, b.txt: x, .cordonignore: other }
  settings: { deny: [/data] }
  steps:
    - { read: { file_path: 'x\.\data\a.txt' }, fails: not_found, hides: data/a.txt }
    - { read: { file_path: 'x\\\.\\b.txt' }, fails: not_found, gives: { suggestions: [b.txt] } }
