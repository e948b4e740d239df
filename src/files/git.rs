//! Asks the `git` program about a checkout, and changes nothing in it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use rustc_hash::{FxHashMap, FxHashSet};

use super::os_name;
use crate::diagnostic::{Diagnostic, Result};
use crate::text;

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).stdin(Stdio::null());
    // Otherwise git may refresh the index.
    command.env("GIT_OPTIONAL_LOCKS", "0");
    // A hook has these set, for another working directory.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run git: {error}")).with_help("install git, and put it on the PATH")
}

/// What git prints, if it succeeds.
pub fn run(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = command(folder, arguments).output().map_err(cannot_run)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::error(format!("git says: {}", said.lines().next().unwrap_or("nothing"))));
    }
    Ok(output.stdout)
}

/// Like [`run`], for an answer of one line.
pub fn ask(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(text::from_bytes(&run(folder, arguments)?).trim_end_matches('\n').to_owned())
}

/// The id of the commit that a user's text names.
pub fn commit_of(folder: &Path, revision: &str) -> Result<String> {
    let verify = |name: &str| ask(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    // In two steps, since `:/text` would take a suffix as part of its text.
    if let Ok(commit) = verify(revision).and_then(|object| verify(&format!("{object}^{{commit}}"))) {
        return Ok(commit);
    }
    let names = ask(folder, &["for-each-ref", "--format=%(refname:short)"])?;
    let (name, _steps_back) = revision.split_once(['~', '^']).unwrap_or((revision, ""));
    let remote_branch = names.lines().find(|known| known.ends_with(&format!("/{name}")));
    let help = match text::nearest(name, names.lines().chain(["HEAD"])).or(remote_branch) {
        _ if verify("HEAD").is_err() => "the repository has no commit yet".to_owned(),
        _ if revision.contains("..") => {
            "name one revision; `git merge-base main HEAD` gives the one at which a branch began".to_owned()
        }
        Some(nearest) if nearest != name => format!("did you mean `{nearest}`?"),
        _ => "name a commit, or the file of a saved listing; a shallow clone needs `git fetch --deepen` for older commits".to_owned(),
    };
    Err(Diagnostic::error(format!("git knows no revision `{revision}` here")).with_help(help))
}

/// The commit that is checked out, in words. `None` outside a repository.
pub fn describe_checkout(folder: &Path) -> Option<String> {
    let mut words = ask(folder, &["rev-parse", "--short=12", "HEAD"]).ok()?;
    if let Ok(branch) = ask(folder, &["symbolic-ref", "--quiet", "--short", "HEAD"]) {
        words += &format!(" on {branch}");
    }
    if !run(folder, &["status", "--porcelain", "--untracked-files=no", "--", "."]).ok()?.is_empty() {
        words += ", with local changes";
    }
    Some(words)
}

/// The files about which `git diff-index` says nothing true, by their paths from the repository's top.
#[derive(Default)]
pub struct FileStates {
    pub untracked: Vec<String>,
    /// Marked `assume-unchanged` or `skip-worktree`, each with the id of its content in the index.
    pub unwatched: FxHashMap<String, String>,
    /// Outside a sparse checkout.
    pub left_out: FxHashSet<String>,
}

impl FileStates {
    pub fn of(repository: &Path) -> Result<Self> {
        let mut states = Self::default();
        let mut has_marks = false;
        let listed = run(repository, &["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"])?;
        for (tag, path) in text::from_bytes(&listed).split_terminator('\0').filter_map(|line| line.split_once(' ')) {
            if tag == "?" {
                states.untracked.push(path.to_owned());
            }
            has_marks |= is_mark(tag);
        }
        // Listing the ids is slow, and few checkouts have such marks.
        if has_marks {
            states.read_marks(repository)?;
        }
        Ok(states)
    }

    fn read_marks(&mut self, repository: &Path) -> Result<()> {
        let listed = run(repository, &["ls-files", "-z", "-v", "--stage"])?;
        for (record, path) in text::from_bytes(&listed).split_terminator('\0').filter_map(|line| line.split_once('\t'))
        {
            let record: Vec<&str> = record.split(' ').collect();
            let [tag, mode, id, ..] = record[..] else { continue };
            let is_file = mode.starts_with("100");
            if tag.eq_ignore_ascii_case("S") && !repository.join(os_name(path)).exists() {
                self.left_out.insert(path.to_owned());
            } else if is_mark(tag) && is_file {
                self.unwatched.insert(path.to_owned(), id.to_owned());
            }
        }
        Ok(())
    }
}

/// `S` is for `skip-worktree`, and lower case for `assume-unchanged`.
fn is_mark(tag: &str) -> bool {
    matches!(tag, "S" | "s" | "h")
}

/// One git process that gives the content of any number of files.
#[derive(Debug)]
pub struct Blobs {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn start(repository: &Path) -> Result<Self> {
        let mut command = command(repository, &["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().map_err(cannot_run)?;
        let requests = process.stdin.take().expect("it is piped");
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { process, requests, answers })
    }

    pub fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut heading = String::new();
        self.answers.read_line(&mut heading)?;
        let size: Option<u64> = heading.split_whitespace().nth(2).and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| io::Error::other("git lacks its content"))?;
        // A line end follows the content.
        let mut bytes = Vec::new();
        (&mut self.answers).take(size + 1).read_to_end(&mut bytes)?;
        if bytes.pop().is_none() || bytes.len() as u64 != size {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
