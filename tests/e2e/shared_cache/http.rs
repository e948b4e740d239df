//! What web servers and proxies do to a shared cache.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::server::{Answer, SECRET, Server, reply, status};
use super::{ALL, Environment, expect_round_trip, export, try_export};
use crate::fixture::{Run, Scratch, noise, rule};

/// For servers that never get better, so that giving up takes no time.
pub const IMPATIENT: (&str, &str) = ("BLKBUILD_CACHE_TIMEOUT", "0.5");

/// The build goes on with one warning, which has these words and no secret.
#[track_caller]
pub fn expect_warning(cache: &str, environment: Environment<'_>, words: &[&str]) -> Run {
    let run = export(&Scratch::two_packs(), &["--cache", cache], environment).says(words);
    assert_eq!(run.with_status("built"), ALL);
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
    assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET));
    run
}

fn requiring(authorization: &'static str) -> Server {
    Server::start(move |request, _| match request.header("authorization") {
        Some(given) if given == authorization => Answer::Usual,
        _ => Answer::Raw(reply(401, "", &request.head)),
    })
}

#[test]
fn a_token_or_a_password_is_sent_and_an_empty_variable_is_not_set() {
    expect_round_trip(&requiring("Bearer hunter2secret").address, &[("BLKBUILD_CACHE_TOKEN", "hunter2secret\r\n")]);
    let password = [("BLKBUILD_CACHE_TOKEN", ""), ("BLKBUILD_CACHE_USER", "me"), ("BLKBUILD_CACHE_PASSWORD", "pw\n")];
    expect_round_trip(&requiring("Basic bWU6cHc=").address, &password);
    let anonymous = Server::start(|request, _| request.header("authorization").map_or(Answer::Usual, |_| status(401)));
    let names = ["BLKBUILD_CACHE_TOKEN", "BLKBUILD_CACHE_USER", "BLKBUILD_CACHE_READ_ONLY", "BLKBUILD_CACHE_TIMEOUT"];
    expect_round_trip(&anonymous.address, &names.map(|name| (name, "")));
}

#[test]
fn credentials_that_cannot_be_meant_are_refused_and_not_shown() {
    let server = Server::plain();
    let in_address = server.address.replace("//", &format!("//me:{SECRET}@"));
    let two_lines = format!("{SECRET}\n{SECRET}");
    let proxy = format!("nonsense://me:{SECRET}@127.0.0.1");
    for (cache, variable, words) in [
        (&in_address, ("UNUSED", ""), "BLKBUILD_CACHE_PASSWORD"),
        (&server.address, ("BLKBUILD_CACHE_TOKEN", &two_lines), "line break"),
        (&server.address, ("HTTP_PROXY", &proxy), "not the address of a proxy"),
    ] {
        let run = try_export(&Scratch::two_packs(), &["--cache", cache], &[variable]).expect_code(1).says(&[words]);
        assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET));
    }
    assert!(server.take_log().is_empty());
}

#[test]
fn every_spelling_of_an_address_names_one_cache() {
    let server = Server::plain();
    export(&Scratch::two_packs(), &["--cache", &format!("{}/my game", server.address)], &[]);
    for path in ["/my%20game/", "//my game//", "/x/../my game/ \r\n"] {
        let run = export(&Scratch::two_packs(), &["--cache", &format!("{}{path}", server.address)], &[]);
        assert_eq!(run.with_status("cached"), ALL, "{path}");
    }
}

#[test]
fn plain_http_needs_no_root_certificates() {
    let empty = Scratch::new();
    let folder = empty.write("none.pem", "").path("").display().to_string();
    let file = empty.path("none.pem").display().to_string();
    expect_round_trip(&Server::plain().address, &[("SSL_CERT_FILE", &file), ("SSL_CERT_DIR", &folder)]);
}

#[test]
fn a_reply_may_be_chunked_compressed_or_end_with_its_connection() {
    type Form = fn(&[u8]) -> Vec<u8>;
    let forms: [Form; 3] = [
        |body| {
            let head = format!(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n",
                body.len()
            );
            [head.as_bytes(), body, b"\r\n0\r\n\r\n"].concat()
        },
        |body| [b"HTTP/1.0 200 OK\r\n\r\n", body].concat(),
        |body| {
            let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            packer.write_all(body).unwrap();
            reply(200, "Content-Encoding: gzip\r\n", packer.finish().unwrap())
        },
    ];
    for form in forms {
        let server =
            Server::start(move |request, objects| match (request.method.as_str(), objects.get(&request.path)) {
                ("GET", Some(object)) => Answer::Raw(form(object)),
                ("HEAD", _) => status(405),
                _ => Answer::Usual,
            });
        expect_round_trip(&server.address, &[]);
    }
}

#[test]
fn a_hiccup_costs_nothing() {
    let hiccups: [fn() -> Answer; 6] = [
        || status(503),
        || status(500),
        || Answer::Raw(reply(429, "Retry-After: 0\r\n", "")),
        || Answer::Raw(Vec::new()),
        || Answer::Raw(b"HTTP/1.1 502 X\r\nContent-Length: 500\r\n\r\ncut".to_vec()),
        || Answer::Raw(b"not HTTP\r\n\r\n".to_vec()),
    ];
    for hiccup in hiccups {
        let server = Server::start(move |request, _| if request.repeats < 2 { hiccup() } else { Answer::Usual });
        assert_eq!(export(&Scratch::two_packs(), &["--cache", &server.address, "--shard", "1/1"], &[]).stderr, "");
        assert_eq!(export(&Scratch::two_packs(), &["--cache", &server.address], &[]).with_status("cached"), ALL);
    }
}

#[test]
fn a_download_that_breaks_off_is_fetched_again() {
    let server = Server::start(|request, objects| match objects.get(&request.path) {
        Some(object) if request.method == "GET" && request.is_for_result() && request.repeats == 0 => {
            let whole = reply(200, "", object);
            Answer::Raw(whole[..whole.len() - 10].to_vec())
        }
        _ => Answer::Usual,
    });
    expect_round_trip(&server.address, &[]);
}

#[test]
fn a_transfer_that_stalls_or_trickles_is_given_up() {
    // The start of an entry of a gibibyte.
    let start = [&b"HTTP/1.1 200 OK\r\n\r\nblkbuild\x01\0\0\0\0\0\0\0"[..], &(1_u64 << 30).to_le_bytes()].concat();
    for answer in [Answer::Stall, Answer::Trickle] {
        let start = start.clone();
        let server = Server::start(move |request, _| match request.method.as_str() {
            "GET" if request.is_for_result() => answer(start.clone()),
            _ => Answer::Usual,
        });
        export(&Scratch::two_packs(), &["--cache", &server.address], &[]);
        expect_warning(&server.address, &[IMPATIENT], &["BLKBUILD_CACHE_TIMEOUT"]);
    }
    let server =
        Server::start(|request, _| if request.method == "PUT" { Answer::Stall(vec![]) } else { Answer::Usual });
    expect_warning(&server.address, &[IMPATIENT], &["was silent"]);
}

#[test]
fn a_server_that_fails_gives_one_warning_with_the_cause_and_no_secret() {
    let token = ("BLKBUILD_CACHE_TOKEN", SECRET);
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    expect_warning(&format!("http://{}", silent.local_addr().unwrap()), &[token, IMPATIENT], &["silent for 0.5 s"]);
    let echoing = |code| Server::start(move |request, _| Answer::Raw(reply(code, "", &request.head)));
    expect_warning(&echoing(500).address, &[token, IMPATIENT], &["cannot be read", "status 500"]);
    expect_warning(&echoing(401).address, &[token], &["access was refused", "BLKBUILD_CACHE_TOKEN"]);
    expect_warning(&echoing(403).address, &[token], &["cannot be read", "access was refused"]);
    let babbling = Server::start(|_, _| Answer::Raw(format!("{SECRET} is no HTTP\r\n\r\n").into()));
    expect_warning(&babbling.address, &[token, IMPATIENT], &["not valid HTTP"]);
    let portal = Server::start(|_, _| Answer::Raw(reply(200, "", "\n<html>Sign in</html>")));
    expect_warning(&portal.address, &[token], &["web page"]);
    let circle = Server::start(|_, _| Answer::Raw(reply(302, "Location: /again\r\n", "")));
    expect_warning(&circle.address, &[token], &["in a circle"]);
    for (code, words) in [(507, "Insufficient Storage"), (405, "dav_methods"), (403, "--cache-read-only")] {
        let server =
            Server::start(move |request, _| if request.method == "GET" { Answer::Usual } else { status(code) });
        expect_warning(&server.address, &[token], &["cannot be written", words]);
        try_export(&Scratch::two_packs(), &["--cache", &server.address, "--shard", "1/1"], &[]).expect_code(1);
    }
}

#[test]
fn one_entry_that_fails_does_not_cost_the_others() {
    let server = Server::start(|request, objects| {
        let first_result = objects.keys().find(|path| path.contains("/results/"));
        if request.method == "GET" && first_result == Some(&request.path) { status(400) } else { Answer::Usual }
    });
    export(&Scratch::two_packs(), &["--cache", &server.address], &[]);
    let run = export(&Scratch::two_packs(), &["--cache", &server.address, "--shard", "1/1"], &[]).says(&["status 400"]);
    assert_eq!(run.with_status("cached").len(), 2);
}

#[test]
fn a_result_that_is_too_large_is_left_out_until_the_limit_is_raised() {
    let has_limit = Arc::new(AtomicBool::new(true));
    let is_limited = has_limit.clone();
    let server = Server::start(move |request, _| {
        if request.body.len() > 100_000 && is_limited.load(Ordering::SeqCst) { status(413) } else { Answer::Usual }
    });
    let scratch = Scratch::two_packs();
    scratch.write("assets/.folder.blk", rule("png", "tex", "convert:b=yes; fmt:t=\"ARGB\""));
    scratch.write("assets/one/b.png", noise(256, 1));
    let words = ["did not take 1 result", "413", "client_max_body_size"];
    export(&scratch, &["--cache", &server.address, "--shard", "1/1"], &[]).says(&words);
    export(&scratch, &["--cache", &server.address], &[]).says(&words);
    assert_eq!(server.result_count(), 2);
    // Only the pack that lacks something is gone through again: the other has just one result looked for.
    server.take_log();
    export(&scratch, &["--cache", &server.address], &[]).says(&words);
    assert_eq!(server.take_log().iter().filter(|line| line.starts_with("HEAD")).count(), 3);
    has_limit.store(false, Ordering::SeqCst);
    assert_eq!(export(&scratch, &["--cache", &server.address], &[]).stderr, "");
    assert_eq!(export(&scratch.sources_only(), &["--cache", &server.address], &[]).with_status("cached"), ALL);
}

#[test]
fn folders_are_made_however_the_server_asks_for_them() {
    for without_folder in [409, 404, 403, 500] {
        let server = Server::start(move |request, objects| {
            let parent = &request.path[..=request.path.trim_end_matches('/').rfind('/').unwrap_or(0)];
            let has_parent = parent == "/" || objects.contains_key(parent);
            match request.method.as_str() {
                "PUT" if !has_parent => status(without_folder),
                "MKCOL" if !has_parent => status(409),
                "MKCOL" if objects.contains_key(&request.path) => status(405),
                _ => Answer::Usual,
            }
        });
        expect_round_trip(&format!("{}/studio/game", server.address), &[]);
    }
}

#[test]
fn a_redirect_is_followed_and_credentials_stay_with_their_server() {
    let token = [("BLKBUILD_CACHE_TOKEN", SECRET)];
    let moved = Server::start(|request, _| match request.path.strip_prefix("/old") {
        Some(rest) => Answer::Raw(reply(308, &format!("Location: /new{rest}\r\n"), "")),
        None if request.head.contains(SECRET) => Answer::Usual,
        None => status(401),
    });
    expect_round_trip(&format!("{}/old", moved.address), &token);

    let store = Server::start(|request, _| if request.head.contains(SECRET) { status(400) } else { Answer::Usual });
    let elsewhere = store.address.clone();
    let front = Server::start(move |request, _| {
        Answer::Raw(reply(307, &format!("Location: {elsewhere}{}\r\n", request.path), ""))
    });
    expect_round_trip(&front.address, &token);
}

#[test]
fn a_proxy_is_used_for_its_scheme_unless_the_host_is_excepted() {
    let server = Server::plain();
    let proxy = Server::plain();
    expect_round_trip(&server.address, &[("HTTP_PROXY", &proxy.address)]);
    assert!(server.take_log().is_empty() && !proxy.take_log().is_empty());
    for environment in [
        &[("HTTP_PROXY", proxy.address.as_str()), ("NO_PROXY", "lan, 127.0.0.0/8")][..],
        &[("HTTPS_PROXY", &proxy.address), ("HTTP_PROXY", "")],
    ] {
        expect_round_trip(&server.address, environment);
        assert!(proxy.take_log().is_empty());
    }
}
