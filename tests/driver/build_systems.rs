//! One small project, built by make, CMake and autoconf, and through ccache and distcc.

use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::time::Duration;

use crate::folder::Folder;

const OUTPUT: &str = "mean 2.500, deviation 1.118\n";

fn project() -> Folder {
    let folder = Folder::with(&[]);
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/project")).unwrap()
    {
        let entry = entry.unwrap();
        folder.write(entry.file_name(), std::fs::read(entry.path()).unwrap());
    }
    folder
}

#[test]
fn make_rebuilds_what_a_header_affects() {
    let folder = project();
    assert_eq!(folder.run("make -s -j4 CC=jibc 2>&1; ./demo; make -q CC=jibc"), OUTPUT);
    let plan = folder.run("touch -d tomorrow statistics.h; make -n CC=jibc");
    assert!(plan.contains("main.c") && plan.contains("statistics.c"), "{plan}");
}

#[test]
fn cmake_builds_each_configuration() {
    let folder = project();
    for (options, flag) in [
        ("-DCMAKE_BUILD_TYPE=Debug", " -g "),
        ("-DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON", " -O3 "),
    ] {
        let log =
            folder.run(&format!("CC=jibc cmake -B build {options}; cmake --build build --verbose"));
        assert!(log.contains(flag) && log.contains(" -MD "), "{log}");
        assert_eq!(folder.run("build/demo"), OUTPUT);
    }
    assert!(folder.run("readelf -d build/demo").contains("libstatistics.so.1"));
}

#[test]
fn autoconf_finds_what_it_finds_with_gcc() {
    let folder = project();
    let theirs = folder.run("autoheader; autoconf; ./configure -q CC=gcc; cat config.h");
    assert_eq!(folder.run("rm config.h; ./configure -q CC=jibc; cat config.h"), theirs);
    assert!(
        theirs.contains("#define HAVE_STRDUP 1") && theirs.contains("#undef HAVE_NO_SUCH_FUNCTION")
    );
    assert_eq!(folder.run("make -s; ./demo"), OUTPUT);
    assert!(folder.read("config.mk").contains("jibc"));
}

#[test]
fn ccache_hits_on_the_second_build() {
    let folder = project();
    let build = "export CCACHE_DIR=$PWD/cache; rm -f *.o; make -s CC='ccache jibc'; ./demo";
    folder.run("touch -d yesterday *.c *.h");
    assert_eq!([folder.run(build), folder.run(build)], [OUTPUT; 2]);
    let statistics = folder.run("CCACHE_DIR=$PWD/cache ccache --print-stats");
    assert!(statistics.contains("direct_cache_hit\t2\n"), "{statistics}");
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn distcc_compiles_on_a_server() {
    let folder = project();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    // The server runs only what this list names; started as root, it becomes another user.
    folder.run("mkdir server state; cp \"$(command -v jibc)\" server; echo $PWD/server/jibc >commands; chmod 755 .; chmod 777 server");
    let mut command = folder.command("distccd");
    command.args([
        "--daemon",
        "--no-detach",
        "--no-fork",
        "--listen",
        "127.0.0.1",
        "--allow",
        "127.0.0.1",
    ]);
    command.args(["--port", &address.port().to_string(), "--log-file", "/dev/null"]);
    command.env("DISTCC_CMDLIST", folder.path("commands")).env("TMPDIR", folder.path("server"));
    let _server = Server(command.spawn().expect("distccd, from the package distcc"));
    let is_listening = (0..100).any(|_| {
        TcpStream::connect(address)
            .inspect_err(|_| std::thread::sleep(Duration::from_millis(100)))
            .is_ok()
    });
    assert!(is_listening);
    let settings = format!("DISTCC_HOSTS={address} DISTCC_FALLBACK=0 DISTCC_DIR=$PWD/state");
    assert_eq!(folder.run(&format!("{settings} make -s CC='distcc jibc'; ./demo")), OUTPUT);
}

#[test]
fn slots_taken_from_the_jobserver_are_given_back() {
    let folder = project();
    folder.write(
        "Makefile",
        "all:\n\t+jibc -O2 main.c statistics.c -lm\n\t+! jibc -c main.c missing.c 2>/dev/null\n",
    );
    // make complains at its exit if a slot is missing.
    assert_eq!(folder.run("make -s -j4 2>&1; ./a.out"), OUTPUT);
}
