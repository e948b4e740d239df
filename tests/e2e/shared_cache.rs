//! Several machines: the shared cache and shards. The servers are small stand-ins on the loopback address.

#[cfg(feature = "network-cache")]
mod http;
#[cfg(feature = "network-cache")]
mod s3;
#[cfg(feature = "network-cache")]
mod server;

use crate::fixture::{Run, Scratch};

type Environment<'a> = &'a [(&'a str, &'a str)];

const ALL: [&str; 3] = ["a", "b", "c"];

/// Runs `export --json` with none of the credentials and proxies of whoever runs the tests.
fn try_export(scratch: &Scratch, options: &[&str], environment: Environment<'_>) -> Run {
    let mut command = scratch.command(&[&["export", "--json"], options].concat());
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("AWS_") || upper.starts_with("BLKBUILD_") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    // A busy machine must not pass for a stalled server.
    Run::of(command.env("BLKBUILD_CACHE_TIMEOUT", "60").envs(environment.iter().copied()))
}

#[track_caller]
fn export(scratch: &Scratch, options: &[&str], environment: Environment<'_>) -> Run {
    try_export(scratch, options, environment).expect_code(0)
}

/// One checkout fills the cache without a word, and a fresh one gets all from it.
#[track_caller]
fn expect_round_trip(cache: &str, environment: Environment<'_>) {
    let first = Scratch::two_packs();
    let fresh = Scratch::two_packs();
    // What was built before there was a shared cache is shared too.
    first.ok(&["export", "--pack", "one"]);
    assert_eq!(export(&first, &["--cache", cache], environment).stderr, "");
    assert_eq!(export(&fresh, &["--cache", cache, "--dry-run"], environment).with_status("cached"), ALL);
    assert_eq!(export(&fresh, &["--cache", cache], environment).with_status("cached"), ALL);
    assert_eq!(fresh.files("game"), first.files("game"));
}

#[test]
fn a_fresh_checkout_with_a_warm_cache_encodes_nothing() {
    let share = Scratch::new();
    expect_round_trip(&share.path("cache").display().to_string(), &[]);
}

#[test]
fn a_read_only_cache_is_not_written_and_a_damaged_entry_is_a_miss() {
    let share = Scratch::new();
    let folder = share.path("").display().to_string();
    export(&Scratch::two_packs(), &["--cache", &folder, "--cache-read-only"], &[]);
    assert!(share.files("").is_empty());
    export(&Scratch::two_packs(), &["--cache", &folder], &[]);
    let (name, bytes) = share.files("results").pop_first().unwrap();
    share.write(&format!("results/{name}"), &bytes[..bytes.len() - 1]);
    assert_eq!(export(&Scratch::two_packs(), &["--cache", &folder], &[]).with_status("built").len(), 1);
    assert_eq!(share.read(&format!("results/{name}")), bytes);
}

#[test]
fn three_shards_and_an_assembly_give_the_bytes_of_one_build() {
    let (share, alone, assembler) = (Scratch::new(), Scratch::example("game"), Scratch::example("game"));
    let folder = share.path("").display().to_string();
    let mut expected =
        export(&alone, &[], &[]).assets().iter().map(|asset| asset["name"].to_string()).collect::<Vec<_>>();
    let mut covered = Vec::new();
    for shard in ["1/3", "2/3", "3/3"] {
        let node = Scratch::example("game");
        let run = export(&node, &["--cache", &folder, "--shard", shard], &[]);
        assert!(!run.with_status("built").is_empty() && !node.exists("build/pc"));
        covered.extend(run.assets().iter().map(|asset| asset["name"].to_string()));
    }
    covered.sort();
    expected.sort();
    assert_eq!(covered, expected);
    assert_eq!(export(&assembler, &["--cache", &folder], &[]).with_status("built"), [""; 0]);
    assert!(assembler.files("build/pc") == alone.files("build/pc"));
}

#[test]
fn a_shard_that_cannot_fill_the_cache_fails() {
    Scratch::two_packs()
        .fails(&["export", "--shard", "1/1", "--cache", "no/such/share"])
        .says(&["shared cache", "mounted"]);
}

#[test]
fn a_cache_that_was_emptied_fills_again() {
    let (share, builder) = (Scratch::new(), Scratch::two_packs());
    let folder = share.path("cache").display().to_string();
    export(&builder, &["--cache", &folder], &[]);
    let filled = share.files("");
    std::fs::remove_dir_all(&folder).unwrap();
    assert_eq!(export(&builder, &["--cache", &folder], &[]).with_status("up_to_date"), ["a", "b", "c"]);
    assert_eq!(share.files(""), filled);
}

#[cfg(target_os = "linux")]
#[test]
fn large_entries_and_their_report_pass_through_little_memory() {
    if crate::fixture::is_emulated() {
        return;
    }
    const SIDE: u32 = 4096;
    const TEXTURE_SIZE: u64 = (SIDE * SIDE) as u64;
    let scratch = Scratch::project(&crate::fixture::rule("dds", "tex", ""));
    scratch.write("application.blk", crate::fixture::application("", "preferZSTD:b=yes; zstdCompressionLevel:i=1"));
    for number in 0..6_u8 {
        let mut header = [0_u32; 32];
        header[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x81007, SIDE, SIDE, SIDE * SIDE, 0, 1]);
        header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT5")]);
        header[27] = 0x1000;
        let mut blocks = vec![0; TEXTURE_SIZE as usize];
        blake3::Hasher::new().update(&[number]).finalize_xof().fill(&mut blocks);
        scratch.write(&format!("assets/t{number}.dds"), [header.map(u32::to_le_bytes).concat(), blocks].concat());
    }
    let peak = |options: &[&str]| {
        let mut command = scratch.command(&[&["export", "-j1", "--memory", "32M"], options].concat());
        let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut kilobytes = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
            kilobytes = line.map_or(kilobytes, |number| number.trim().parse::<u64>().unwrap());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(child.wait().unwrap().success() && kilobytes > 0);
        kilobytes << 10
    };
    let building = peak(&[]);
    assert!(peak(&["--cache", "shared"]) < building, "uploading");
    std::fs::remove_dir_all(scratch.path("develop")).unwrap();
    assert!(peak(&["--cache", "shared", "--shard", "1/1"]) < building, "downloading");
    assert!(peak(&["--report", "report.html"]) < building + 2 * TEXTURE_SIZE, "reporting");
}
