//! Follows a page of the manual as its reader would: writes the files that it shows, and runs its commands.
//!
//! | On the page | Does |
//! |---|---|
//! | A `blk` block that starts with `// PATH` | Writes that file |
//! | ... with `// At the end of PATH` | Adds to that file |
//! | ... with `// The script of a node in PATH` | Writes a scene whose one node, a cube, has that script |
//! | A `console` block | Runs each `$ blkbuild ...` or `$ cd ...`. It must succeed, and print the lines below it, if any |
//! | `<!-- test: bring FILE to PATH -->` | Copies a file of this repository, in place of one that the reader has |
//! | `<!-- test: copy FOLDER to FOLDER -->` | Copies a folder of the reader's |
//! | `<!-- test: commit -->` | Commits all to git. Where there is no git, commands that name `HEAD` are left out |
//!
//! In what a command prints, `...` stands for any text, or by itself for any lines. Runs of blanks count as one.

use std::fs;
use std::io::{Read, Seek};
use std::path::Path;

use regex::Regex;

use crate::answers;
use crate::dag_writer::{node, scene};
use crate::fixture::Scratch;

pub fn read(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

pub struct Reader {
    pub scratch: Scratch,
    /// The working directory: empty, or a path from the scratch folder that ends with `/`.
    folder: String,
    lacks_git: bool,
    pub commands_run: usize,
}

impl Reader {
    /// Starts in an empty folder.
    pub fn follow(page: &str) -> Self {
        let mut reader = Self { scratch: Scratch::new(), folder: String::new(), lacks_git: false, commands_run: 0 };
        let mut lines = page.lines();
        while let Some(line) = lines.next() {
            if let Some(language) = line.strip_prefix("```") {
                let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
                match language {
                    "blk" => reader.write_file(&block),
                    "console" => reader.run_commands(&block),
                    _ => {}
                }
            } else if let Some(step) = line.strip_prefix("<!-- test: ") {
                reader.prepare(step.trim_end_matches(" -->"));
            }
        }
        reader
    }

    fn in_folder(&self, path: &str) -> String {
        format!("{}{path}", self.folder)
    }

    fn prepare(&mut self, step: &str) {
        match step.split(' ').collect::<Vec<_>>()[..] {
            ["bring", source, "to", path] => {
                let bytes = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(source)).unwrap();
                self.scratch.write(&self.in_folder(path), bytes);
            }
            ["copy", original, "to", copy] => {
                for (name, bytes) in self.scratch.files(&self.in_folder(original)) {
                    self.scratch.write(&self.in_folder(&format!("{copy}/{name}")), bytes);
                }
            }
            ["commit"] => self.lacks_git = !answers::commit(&self.scratch, &self.folder),
            _ => panic!("`{step}` is no step that a test knows"),
        }
    }

    fn write_file(&self, block: &[&str]) {
        let title = block[0].strip_prefix("// ").expect("a `blk` block starts with the name of its file");
        let text = block.join("\n") + "\n";
        if let Some(path) = title.strip_prefix("At the end of ") {
            let path = self.in_folder(path);
            self.scratch.write(&path, self.scratch.text(&path) + &text);
        } else if let Some(path) = title.strip_prefix("The script of a node in ") {
            let cube = node("cube").receiving_shadows().script(&text).cuboid([0.0; 3], [1.0; 3]);
            self.scratch.write(&self.in_folder(path), scene([cube]));
        } else {
            self.scratch.write(&self.in_folder(title), text);
        }
    }

    fn run_commands(&mut self, block: &[&str]) {
        for lines in block.chunk_by(|_, next| !next.starts_with("$ ")) {
            let command = lines[0].strip_prefix("$ ").expect("a `console` block starts with a command");
            assert!(!command.contains(['"', '\'', '|', '>', '&', '*', '$']), "`{command}` needs a shell");
            match command.split(' ').collect::<Vec<_>>().as_slice() {
                ["cd", ".."] => self.folder.clear(),
                ["cd", name] if self.folder.is_empty() => self.folder = format!("{name}/"),
                ["blkbuild", arguments @ ..] if self.lacks_git && arguments.contains(&"HEAD") => {}
                ["blkbuild", arguments @ ..] => {
                    let printed = self.run(arguments);
                    assert!(
                        agrees(&lines[1..], &printed),
                        "the page has\n{}\nbut it prints\n{printed}",
                        lines.join("\n")
                    );
                }
                _ => panic!("a test cannot run `{command}`"),
            }
        }
    }

    /// Both streams go to one file, so that their lines are in the order in which a terminal shows them.
    fn run(&mut self, arguments: &[&str]) -> String {
        let mut log = tempfile::tempfile().unwrap();
        let mut command = self.scratch.command(arguments);
        command.current_dir(self.scratch.path(&self.folder));
        let status = command.stdout(log.try_clone().unwrap()).stderr(log.try_clone().unwrap()).status().unwrap();
        let mut printed = String::new();
        log.rewind().unwrap();
        log.read_to_string(&mut printed).unwrap();
        assert!(status.success(), "blkbuild {} failed:\n{printed}", arguments.join(" "));
        self.commands_run += 1;
        printed
    }
}

/// Without the differences of column widths, and of Windows' paths.
fn plain(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ").replace('\\', "/")
}

/// Where a page shows nothing, it makes no claim about what is printed.
fn agrees(shown: &[&str], printed: &str) -> bool {
    if shown.is_empty() {
        return true;
    }
    let mut pattern = String::new();
    for line in shown.iter().map(|line| plain(line)) {
        if line == "..." {
            pattern += "(.*\n)*";
        } else {
            pattern += &line.split("...").map(regex::escape).collect::<Vec<_>>().join(".*");
            pattern += "\n";
        }
    }
    let printed: String = printed.lines().map(|line| plain(line) + "\n").collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&printed)
}

#[test]
fn only_dots_leave_anything_out() {
    let printed = "  wrote   a.grp  3 KiB\nFinished\n";
    assert!(agrees(&["wrote a.grp ...", "Finished"], printed));
    assert!(agrees(&["...", "Finished", "..."], printed));
    assert!(!agrees(&["Finished"], printed));
    assert!(!agrees(&["wrote a.grp ..."], printed));
    assert!(!agrees(&["wrote b.grp ...", "..."], printed));
    assert!(!agrees(&["...", "Finished", "wrote ...", "..."], printed));
}
