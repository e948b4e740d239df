//! A run that waits in the middle of changing the game's folder. Only a debug build can be told to.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, ChildStderr, Command, Output, Stdio};

use crate::fixture::{Run, Scratch};

#[derive(Debug)]
pub struct Stopped {
    child: Child,
    stdout: std::fs::File,
    stderr: BufReader<ChildStderr>,
}

impl Scratch {
    /// With 0 changes made, every new file is staged. A run that makes fewer changes gives its end as the error.
    pub fn stopped_after(&self, changes: usize, arguments: &[&str]) -> Result<Stopped, Run> {
        Stopped::start(self.command(arguments), changes)
    }
}

impl Stopped {
    pub fn start(mut command: Command, changes: usize) -> Result<Self, Run> {
        let stdout = tempfile::tempfile().unwrap();
        command.env("BLKBUILD_TEST_STOP_AFTER", changes.to_string());
        let mut child =
            command.stdin(Stdio::piped()).stdout(stdout.try_clone().unwrap()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let mut stopped = Self { child, stdout, stderr };
        let mut said = String::new();
        while stopped.stderr.read_line(&mut said).unwrap() > 0 {
            if said.ends_with("stopped\n") {
                return Ok(stopped);
            }
        }
        Err(Run { stderr: said, ..stopped.go_on() })
    }

    pub fn go_on(mut self) -> Run {
        drop(self.child.stdin.take());
        let mut stdout = Vec::new();
        let mut stderr = Vec::new();
        self.stderr.read_to_end(&mut stderr).unwrap();
        let status = self.child.wait().unwrap();
        self.stdout.rewind().and_then(|()| self.stdout.read_to_end(&mut stdout)).unwrap();
        Run::from_output(Output { status, stdout, stderr })
    }

    /// As if the disk had refused the next change.
    pub fn fail(mut self) -> Run {
        self.child.stdin.as_mut().unwrap().write_all(b"fail\n").unwrap();
        self.go_on()
    }

    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&mut self, name: &str) {
        let script = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// The exit code of a run that ends without being let go on.
    #[cfg(unix)]
    pub fn wait(mut self) -> Option<i32> {
        let _still_open = self.child.stdin.take();
        self.child.wait().unwrap().code()
    }
}
