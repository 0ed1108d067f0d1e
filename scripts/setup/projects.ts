/** Real projects from the registries, each installed as its own user would have it. */

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, Stop } from "../shell.js";
import { provide } from "./cache.js";

interface Sources {
  name: string;
  /** A script that leaves it in the folder `project`, with all that it needs to run. */
  install: string;
}

interface Project extends Sources {
  test: string;
  /** What in the tests' output says how many passed. */
  tally: RegExp;
}

const UNPACK = "tar --strip-components=1 -C project -xf";
const PRIVATE_APT = `-qq -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts="$PWD/project"`;
const SOURCE_LINES = `apt-get indextargets --no-release-info --format 'deb-src [trusted=yes] $(REPO_URI) $(RELEASE) main'`;

export const PROJECTS = {
  npm: {
    name: "minimist-1.2.8",
    install: `npm pack --silent minimist@1.2.8; ${UNPACK} minimist-*.tgz; cd project
      npm install --silent --ignore-scripts --legacy-peer-deps
      printf 'node_modules\\ncoverage\\n.nyc_output\\n' > .gitignore`,
    test: "npm run tests-only",
    tally: /# pass +\d+/g,
  },
  python: {
    name: "more-itertools-10.5.0",
    install: `python3 -m venv project/.venv; pip="$PWD/project/.venv/bin/pip"
      "$pip" install --quiet pytest black
      "$pip" download --quiet --no-deps --no-binary more-itertools more-itertools==10.5.0
      ${UNPACK} more?itertools-*.tar.gz
      printf '.venv\\n__pycache__\\n.pytest_cache\\n' > project/.gitignore`,
    test: ". .venv/bin/activate && pytest -q tests",
    tally: /\d+ passed/g,
  },
  cargo: {
    name: "serde_bytes-0.11.15",
    install: `cargo init --quiet --name fetching --vcs none fetching; cd fetching
      cargo add --quiet serde_bytes@=0.11.15; cargo vendor --quiet > /dev/null
      cd ..; rmdir project; mv fetching/vendor/serde_bytes project; rm -r fetching; cd project
      cargo fetch --quiet; echo target > .gitignore`,
    test: "cargo test",
    tally: /\d+ passed/g,
  },
  make: {
    name: "zlib",
    install: `mkdir -p lists/partial; ${SOURCE_LINES} | grep -v security | sort -u > sources.list
      apt-get ${PRIVATE_APT} update; apt-get ${PRIVATE_APT} source --download-only zlib
      ${UNPACK} zlib*.orig.tar.*z*; cd project; ./configure > /dev/null`,
    test: "make clean && make test",
    tally: /zlib.* test OK/g,
  },
} satisfies Record<string, Project>;

/** These serve the tickets for which the `PROJECTS` have no material. */
export const OTHER_SOURCES = {
  commander: {
    name: "commander-12.1.0",
    install: `npm pack --silent commander@12.1.0; ${UNPACK} commander-*.tgz`,
  },
  server: {
    name: "http-server-14.1.1",
    install: `npm pack --silent http-server@14.1.1; ${UNPACK} http-server-*.tgz; cd project
      npm install --silent --ignore-scripts --omit=dev; echo node_modules > .gitignore`,
  },
  nbformat: {
    name: "nbformat-5.10.4",
    install: `python3 -m venv project/.venv; pip="$PWD/project/.venv/bin/pip"
      "$pip" install --quiet nbformat==5.10.4
      "$pip" download --quiet --no-deps --no-binary nbformat nbformat==5.10.4
      ${UNPACK} nbformat-*.tar.gz; echo .venv > project/.gitignore`,
  },
} satisfies Record<string, Sources>;

/** Gives the project's folder, which is a git repository. */
export function setUpProject({ name, install }: Sources): string {
  const fill = (folder: string) => {
    mkdirSync(join(folder, "project"), { recursive: true });
    const script = `cd "$1"; (${install}); git init --quiet project`;
    return attempt("sh", ["-ec", script, "sh", folder]);
  };
  const folder = provide(`project-${name}`, `Installing ${name}`, fill);
  if (folder) return join(folder, "project");
  throw new Stop(
    `${name} could not be installed. This needs npm, Python, Cargo, make and apt-get.`,
  );
}
