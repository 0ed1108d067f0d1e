//! [`Host`] on a JavaScript object. Slices cross as views of this module's memory, so file bytes
//! are not copied.

use wasm_bindgen::prelude::*;

use crate::host::{Handle, Host, HostError, HostResult, Kind, Owner, Purpose, Stat};

type Thrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type JsHost;

    #[wasm_bindgen(method, catch, js_name = stat)]
    fn js_stat(this: &JsHost, path: &str, into: &mut [f64]) -> Thrown<bool>;
    #[wasm_bindgen(method, js_name = statAll)]
    fn js_stat_all(this: &JsHost, paths: &str, into: &mut [f64]);
    #[wasm_bindgen(method, catch, js_name = readLink)]
    fn js_read_link(this: &JsHost, path: &str) -> Thrown<String>;
    #[wasm_bindgen(method, catch, js_name = realPath)]
    fn js_real_path(this: &JsHost, path: &str) -> Thrown<String>;
    #[wasm_bindgen(method, catch, js_name = list)]
    fn js_list(this: &JsHost, path: &str) -> Thrown<String>;
    #[wasm_bindgen(method, catch, js_name = checkWritable)]
    fn js_check_writable(this: &JsHost, path: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = open)]
    fn js_open(this: &JsHost, path: &str, purpose: u8, mode: u32) -> Thrown<Handle>;
    #[wasm_bindgen(method, catch, js_name = statOpen)]
    fn js_stat_open(this: &JsHost, file: Handle, into: &mut [f64]) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read(this: &JsHost, file: Handle, into: &mut [u8]) -> Thrown<usize>;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read_at(this: &JsHost, file: Handle, into: &mut [u8], position: f64) -> Thrown<usize>;
    #[wasm_bindgen(method, js_name = readAll)]
    fn js_read_all(this: &JsHost, paths: &str, into: &mut [u8], lengths: &mut [i32]);
    #[wasm_bindgen(method, catch, js_name = write)]
    fn js_write(
        this: &JsHost,
        file: Handle,
        bytes: &[u8],
        position: Option<usize>,
    ) -> Thrown<usize>;
    #[wasm_bindgen(method, catch, js_name = truncate)]
    fn js_truncate(this: &JsHost, file: Handle, length: f64) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = setModeAt)]
    fn js_set_mode_at(this: &JsHost, path: &str, mode: u32) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = setMode)]
    fn js_set_mode(this: &JsHost, file: Handle, mode: u32) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = setOwner)]
    fn js_set_owner(this: &JsHost, file: Handle, user: f64, group: f64) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = flushFolder)]
    fn js_flush_folder(this: &JsHost, path: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = flush)]
    fn js_flush(this: &JsHost, file: Handle) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = close)]
    fn js_close(this: &JsHost, file: Handle) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = rename)]
    fn js_rename(this: &JsHost, from: &str, to: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = removeFile)]
    fn js_remove_file(this: &JsHost, path: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = makeLink)]
    fn js_make_link(this: &JsHost, path: &str, target: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = makeFolder)]
    fn js_make_folder(this: &JsHost, path: &str, mode: u32) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = removeFolder)]
    fn js_remove_folder(this: &JsHost, path: &str) -> Thrown<()>;
    #[wasm_bindgen(method, catch, js_name = tryLock)]
    fn js_try_lock(this: &JsHost, name: &str, path: &str) -> Thrown<bool>;
    #[wasm_bindgen(method, js_name = captures)]
    fn js_captures(
        this: &JsHost,
        grammar: &str,
        query: &str,
        names: &str,
        text: &str,
    ) -> Option<Vec<u32>>;
    #[wasm_bindgen(method, js_name = syntaxErrors)]
    fn js_syntax_errors(this: &JsHost, grammar: &str, text: &str) -> Option<Vec<u32>>;
    #[wasm_bindgen(method, js_name = unlock)]
    fn js_unlock(this: &JsHost, name: &str);

    #[wasm_bindgen(method, js_name = watch)]
    fn js_watch(this: &JsHost, id: u32, folders: &str) -> bool;
    #[wasm_bindgen(method, js_name = changedFolders)]
    fn js_changed_folders(this: &JsHost, id: u32) -> Option<String>;

    #[wasm_bindgen(method, js_name = now)]
    fn js_now(this: &JsHost) -> f64;
    #[wasm_bindgen(method, js_name = random)]
    fn js_random(this: &JsHost, into: &mut [u8]);
    #[wasm_bindgen(method, js_name = cancelled)]
    fn js_cancelled(this: &JsHost) -> bool;
}

/// How many numbers a stat crosses as. The first is its mode, which is 0 if there is no entry.
const STAT_FIELDS: usize = 10;

impl Host for JsHost {
    fn stat(&self, path: &str) -> HostResult<Option<Stat>> {
        let mut fields = [0.0; STAT_FIELDS];
        Ok(self.js_stat(path, &mut fields)?.then(|| stat(fields)))
    }

    fn stat_all(&self, paths: &str) -> Vec<Option<Stat>> {
        let mut all = vec![[0.0; STAT_FIELDS]; memchr::memchr_iter(0, paths.as_bytes()).count()];
        self.js_stat_all(paths, all.as_flattened_mut());
        all.into_iter().map(|fields| (fields[0] != 0.0).then(|| stat(fields))).collect()
    }

    fn read_link(&self, path: &str) -> HostResult<String> {
        Ok(self.js_read_link(path)?)
    }

    fn real_path(&self, path: &str) -> HostResult<String> {
        Ok(self.js_real_path(path)?)
    }

    /// The listing is one string: for each entry a letter for its kind, its name, and a `/`.
    fn list(&self, path: &str) -> HostResult<Vec<(String, Kind)>> {
        let entry = |entry: &str| {
            let kind = match entry.as_bytes().first() {
                Some(b'f') => Kind::File,
                Some(b'd') => Kind::Folder,
                Some(b'l') => Kind::Link,
                _ => Kind::Special,
            };
            (entry.get(1..).unwrap_or_default().to_owned(), kind)
        };
        Ok(self.js_list(path)?.split_terminator('/').map(entry).collect())
    }

    fn check_writable(&self, path: &str) -> HostResult<()> {
        Ok(self.js_check_writable(path)?)
    }

    fn open(&self, path: &str, purpose: Purpose) -> HostResult<Handle> {
        let (purpose, mode) = match purpose {
            Purpose::Read => (0, 0),
            Purpose::Overwrite => (1, 0),
            Purpose::Create { mode } => (2, mode),
            Purpose::Append => (3, 0o600),
            Purpose::Anchor => (4, 0),
        };
        Ok(self.js_open(path, purpose, mode)?)
    }

    fn stat_open(&self, file: Handle) -> HostResult<Stat> {
        let mut fields = [0.0; STAT_FIELDS];
        self.js_stat_open(file, &mut fields)?;
        Ok(stat(fields))
    }

    fn read(&self, file: Handle, into: &mut [u8]) -> HostResult<usize> {
        Ok(self.js_read(file, into)?)
    }

    fn read_at(&self, file: Handle, into: &mut [u8], position: u64) -> HostResult<usize> {
        Ok(self.js_read_at(file, into, position as f64)?)
    }

    fn read_all(&self, paths: &str, into: &mut [u8], lengths: &mut [i32]) {
        self.js_read_all(paths, into, lengths);
    }

    fn write(&self, file: Handle, bytes: &[u8], position: Option<usize>) -> HostResult<usize> {
        Ok(self.js_write(file, bytes, position)?)
    }

    fn truncate(&self, file: Handle, length: u64) -> HostResult<()> {
        Ok(self.js_truncate(file, length as f64)?)
    }

    fn set_mode_at(&self, path: &str, mode: u32) -> HostResult<()> {
        Ok(self.js_set_mode_at(path, mode)?)
    }

    fn set_mode(&self, file: Handle, mode: u32) -> HostResult<()> {
        Ok(self.js_set_mode(file, mode)?)
    }

    fn set_owner(&self, file: Handle, owner: Owner) -> HostResult<()> {
        Ok(self.js_set_owner(file, owner.user.into(), owner.group.into())?)
    }

    fn flush_folder(&self, path: &str) -> HostResult<()> {
        Ok(self.js_flush_folder(path)?)
    }

    fn flush(&self, file: Handle) -> HostResult<()> {
        Ok(self.js_flush(file)?)
    }

    fn close(&self, file: Handle) {
        _ = self.js_close(file);
    }

    fn rename(&self, from: &str, to: &str) -> HostResult<()> {
        Ok(self.js_rename(from, to)?)
    }

    fn remove_file(&self, path: &str) -> HostResult<()> {
        Ok(self.js_remove_file(path)?)
    }

    fn make_link(&self, path: &str, target: &str) -> HostResult<()> {
        Ok(self.js_make_link(path, target)?)
    }

    fn make_folder(&self, path: &str, mode: u32) -> HostResult<()> {
        Ok(self.js_make_folder(path, mode)?)
    }

    fn remove_folder(&self, path: &str) -> HostResult<()> {
        Ok(self.js_remove_folder(path)?)
    }

    fn try_lock(&self, name: &str, path: &str) -> HostResult<bool> {
        Ok(self.js_try_lock(name, path)?)
    }

    fn unlock(&self, name: &str) {
        self.js_unlock(name);
    }

    fn captures(&self, grammar: &str, query: &str, names: &str, text: &str) -> Option<Vec<u32>> {
        self.js_captures(grammar, query, names, text)
    }

    fn syntax_errors(&self, grammar: &str, text: &str) -> Option<Vec<u32>> {
        self.js_syntax_errors(grammar, text)
    }

    fn watch(&self, id: u32, folders: &str) -> bool {
        self.js_watch(id, folders)
    }

    fn changed_folders(&self, id: u32) -> Option<String> {
        self.js_changed_folders(id)
    }

    fn now(&self) -> u64 {
        self.js_now() as u64
    }

    fn random(&self, into: &mut [u8]) {
        self.js_random(into);
    }

    fn cancelled(&self) -> bool {
        self.js_cancelled()
    }
}

fn stat(fields: [f64; STAT_FIELDS]) -> Stat {
    let [mode, size, hard_links, device, inode, modified_ms, changed_ms, created_ms, user, group] =
        fields;
    let kind = match mode as u32 & 0o170_000 {
        0o100_000 => Kind::File,
        0o040_000 => Kind::Folder,
        0o120_000 => Kind::Link,
        _ => Kind::Special,
    };
    Stat {
        kind,
        size: size as u64,
        mode: mode as u32 & 0o7777,
        owner: Owner { user: user as u32, group: group as u32 },
        hard_links: hard_links as u32,
        identity: (device as u64, inode as u64),
        modified_ms,
        changed_ms,
        created_ms,
    }
}

/// Takes only the error's code: its message holds an absolute path.
impl From<JsValue> for HostError {
    fn from(thrown: JsValue) -> Self {
        let code =
            js_sys::Reflect::get(&thrown, &"code".into()).ok().and_then(|code| code.as_string());
        match code.as_deref().unwrap_or("an unknown error") {
            "ENOENT" => Self::NotFound,
            "EEXIST" => Self::Exists,
            "ENOTDIR" => Self::NotAFolder,
            "ENAMETOOLONG" | "EILSEQ" => Self::BadName,
            "EACCES" | "EPERM" | "EROFS" => Self::Denied,
            "ENOSPC" | "EDQUOT" => Self::Full,
            "EBUSY" | "EXDEV" => Self::Busy,
            other => Self::Other(other.to_owned()),
        }
    }
}
