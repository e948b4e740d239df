//! Measures the texture code by stage, and beside other encoders. See docs/performance.md.

mod encoders;
mod others;
mod rdo;
mod stages;

use std::path::Path;
use std::process::ExitCode;

use blkbuild::bench::{Decoded, decode};
use cpu_time::ProcessTime;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "usage: cargo bench --features bench --bench textures -- encoders|stages|rdo FOLDER [FILTER]
  encoders  speed and PSNR of each encoder; FILTER keeps the rows whose name has this text
  stages    CPU time of decoding, mips, encoding and packing; FILTER likewise
  rdo       packed size, PSNR and speed at several strengths; FILTER likewise";

/// A job is run again until it has had this many seconds or runs, and its best time counts.
const ENOUGH_SECONDS: f64 = 0.1;
const ENOUGH_RUNS: usize = 3;

struct Source {
    name: String,
    bytes: Vec<u8>,
    decoded: Decoded,
}

fn extension(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or_default()
}

/// The job's result, and its CPU seconds.
fn timed<T>(mut job: impl FnMut() -> T) -> (T, f64) {
    let (first_start, mut best, mut runs) = (ProcessTime::now(), f64::MAX, 0);
    loop {
        let start = ProcessTime::now();
        let result = job();
        (best, runs) = (best.min(start.elapsed().as_secs_f64()), runs + 1);
        if runs == ENOUGH_RUNS || first_start.elapsed().as_secs_f64() > ENOUGH_SECONDS {
            return (result, best);
        }
    }
}

fn read_folder(folder: &Path) -> std::io::Result<Vec<Source>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut sources = Vec::new();
    for path in paths.iter().filter(|path| path.is_file()) {
        let (name, bytes) = (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), std::fs::read(path)?);
        match decode(extension(&name), &bytes) {
            Ok(decoded) => sources.push(Source { name, bytes, decoded }),
            Err(error) => eprintln!("skipped {name}: {}", error.message),
        }
    }
    if sources.is_empty() { Err(std::io::Error::other("it holds no images")) } else { Ok(sources) }
}

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (report, folder, filter): (fn(&[Source], &str), _, _) = match arguments.as_slice() {
        [command, folder, filter @ ..] if filter.len() < 2 && command == "encoders" => {
            (encoders::report, folder, filter)
        }
        [command, folder, filter @ ..] if filter.len() < 2 && command == "stages" => (stages::report, folder, filter),
        [command, folder, filter @ ..] if filter.len() < 2 && command == "rdo" => (rdo::report, folder, filter),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool exists yet");
    match read_folder(Path::new(folder)) {
        Ok(sources) => report(&sources, filter.first().map_or("", String::as_str)),
        Err(error) => {
            eprintln!("cannot read {folder}: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
