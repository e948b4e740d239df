//! Several machines: the shared cache and shards. The servers are small stand-ins on the loopback address.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::fixture::{Run, Scratch};

const SECRET: &str = "hunter2secret";

/// Serves each request with `answer`, which gets its head and body. Returns the server's address.
fn serve(answer: impl Fn(&str, Vec<u8>) -> (u16, Vec<u8>) + Send + Sync + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let address = format!("http://{}", listener.local_addr().unwrap());
    let converse = move |mut stream: TcpStream| {
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let (status, body) = answer(&head.join("\n"), body);
        let fields = "Connection: close\r\nETag: \"1\"\r\nLast-Modified: Thu, 01 Jan 2026 00:00:00 GMT";
        write!(stream, "HTTP/1.1 {status} X\r\n{fields}\r\nContent-Length: {}\r\n\r\n", body.len())?;
        stream.write_all(if head[0].starts_with("HEAD") { &[] } else { &body })
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let converse = converse.clone();
            std::thread::spawn(move || converse(stream));
        }
    });
    address
}

/// Stores what it is sent, for requests whose head holds `required`. It refuses others by quoting them.
fn storage(required: &'static str) -> String {
    let objects = Mutex::new(HashMap::<String, Vec<u8>>::new());
    serve(move |head, body| match head.split(' ').collect::<Vec<_>>()[..2] {
        _ if !head.contains(required) => (403, head.as_bytes().to_vec()),
        ["PUT", path] => (200, objects.lock().unwrap().insert(path.into(), body).map_or(vec![], |_| vec![])),
        [_, path] => objects.lock().unwrap().get(path).map_or((404, vec![]), |object| (200, object.clone())),
        _ => (400, vec![]),
    })
}

fn export(scratch: &Scratch, options: &[&str], environment: &[(&str, &str)]) -> Run {
    let mut command = scratch.command(&[&["export", "--json"], options].concat());
    Run::of(command.envs(environment.iter().copied()).env("NO_PROXY", "127.0.0.1")).expect_code(0)
}

#[test]
fn a_fresh_checkout_with_a_warm_cache_encodes_nothing() {
    let share = Scratch::new();
    let (folder, web, s3) =
        (share.path("cache").display().to_string(), storage("Bearer hunter2secret"), storage("Credential=builder/"));
    let aws = [("AWS_ENDPOINT", s3.as_str()), ("AWS_ACCESS_KEY_ID", "builder"), ("AWS_SECRET_ACCESS_KEY", SECRET)];
    for (cache, environment) in
        [(&*folder, &[][..]), (&web, &[("BLKBUILD_CACHE_TOKEN", SECRET)]), ("s3://bucket/game", &aws)]
    {
        let (first, fresh) = (Scratch::two_packs(), Scratch::two_packs());
        // What was built before there was a shared cache is shared too.
        first.ok(&["export", "--pack", "one"]);
        assert_eq!(export(&first, &["--cache", cache], environment).stderr, "");
        assert_eq!(
            export(&fresh, &["--cache", cache, "--dry-run"], environment).with_status("cached"),
            ["a", "b", "c"]
        );
        assert_eq!(export(&fresh, &["--cache", cache], environment).with_status("cached"), ["a", "b", "c"]);
        assert_eq!(fresh.files("game"), first.files("game"));
    }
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
fn a_server_that_is_absent_silent_or_refusing_gives_one_warning_and_no_secret() {
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let servers = [
        closed,
        format!("http://{}", silent.local_addr().unwrap()),
        storage("never sent"),
        serve(|head, _| (500, head.into())),
    ];
    for cache in servers {
        let run = export(&Scratch::two_packs(), &["--cache", &cache], &[("BLKBUILD_CACHE_TOKEN", SECRET)]);
        assert_eq!((run.with_status("built").len(), run.stderr.matches("warning").count()), (3, 1), "{}", run.stderr);
        assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET));
    }
    let run = Scratch::two_packs().fails(&["export", "--cache", &format!("http://me:{SECRET}@127.0.0.1/")]);
    assert!(run.stderr.contains("BLKBUILD_CACHE_PASSWORD") && !run.stderr.contains(SECRET));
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
    Scratch::two_packs().fails(&["export", "--shard", "1/1", "--cache", "no/such/share"]).says(&["shared cache"]);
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
