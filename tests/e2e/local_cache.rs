//! The local cache never serves a wrong result, and works on file systems that lack something.

use crate::fixture::{CONVERT, Scratch, picture, rule};

#[test]
fn a_texture_that_names_itself_leaves_no_entry_that_fits_another() {
    let properties = format!("{CONVERT}; baseImage:t=\"@base\"; imageMergePattern:t=\"aRgb\"");
    let scratch = Scratch::project(&rule("png", "tex", &properties));
    scratch.write("assets/base.png", picture(1)).ok(&["export"]);
    scratch.write("assets/variant.png", picture(1)).write("assets/base.png", picture(200));
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("built"), ["base", "variant"]);
    let clean = scratch.sources_only();
    clean.ok(&["export"]);
    assert!(scratch.files("game") == clean.files("game"));
}

#[cfg(target_os = "linux")]
mod linux {
    use std::process::{Command, Stdio};

    use crate::fixture::{CONVERT, Run, Scratch, rule};

    /// Compiles C, with the compiler that the dependencies need anyway.
    fn compile(tools: &Scratch, source: &str, flags: &[&str]) -> std::path::PathBuf {
        tools.write("tool.c", source);
        // Under an emulator, a library must be for the program's processor.
        let compiler = std::env::var("BLKBUILD_TEST_CC").ok().filter(|_| flags.contains(&"-shared"));
        let status = Command::new(compiler.as_deref().unwrap_or("cc"))
            .args(flags)
            .args(["-o", "tool", "tool.c"])
            .current_dir(tools.path(""))
            .status();
        assert!(status.unwrap().success());
        tools.path("tool")
    }

    #[test]
    fn a_save_through_a_memory_map_is_seen_though_a_build_fell_in_its_middle() {
        // It closes the file at once, so only the mapping is left. It writes once, and again when its input ends.
        let painter = "#include <fcntl.h>\n#include <string.h>\n#include <sys/mman.h>\n#include <unistd.h>\n\
            int main(int count, char **words) { int file = open(words[1], O_RDWR); char byte = 0;\
            char *texels = mmap(0, 66, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0); close(file);\
            texels[18] = 9; usleep(50000); write(1, &byte, 1); read(0, &byte, 1); memset(texels + 18, 200, 48); }";
        let tools = Scratch::new();
        let painter = compile(&tools, painter, &["-w"]);
        let scratch = Scratch::project(&rule("tga", "tex", CONVERT));
        scratch
            .write("assets/a.tga", [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 4, 0, 24, 0][..], &[1; 48]].concat());
        let mut painter = Command::new(painter);
        let painter = painter.arg(scratch.path("assets/a.tga")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut painter = painter.spawn().unwrap();
        std::io::Read::read_exact(painter.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        scratch.ok(&["export"]);
        assert!(painter.wait().unwrap().success());
        scratch.ok(&["export"]).says(&["a.tga changed", "1 built"]);
    }

    #[test]
    fn a_file_system_without_locks_builds_with_a_warning() {
        for error in ["ENOSYS", "ENOLCK", "EOPNOTSUPP"] {
            let tools = Scratch::new();
            let source = format!("#include <errno.h>\nint flock(int file, int how) {{ errno = {error}; return -1; }}");
            let library = compile(&tools, &source, &["-shared", "-fPIC"]);
            let scratch = Scratch::two_packs();
            let run = |arguments: &[&str]| Run::of(scratch.command(arguments).env("LD_PRELOAD", &library));
            run(&["export", "--shard", "1/1"]).expect_code(0).says(&["has no locks", "3 built"]);
            run(&["export"]).expect_code(0).says(&["has no locks", "2 written"]);
            run(&["cache", "prune", "--max-size", "0"]).expect_code(0);
            assert!(!scratch.exists("develop/.cache/blkbuild/lock.held"));
        }
    }
}
