//! No count is lost, however many processes and threads run and however they end.

use std::io::{Read, pipe};

use super::{DEFAULT, STEPS, line_count};
use crate::folder::Folder;
use crate::support::{Run, Target};

const WORK: &str = "#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static _Thread_local volatile int sink;
static void step(int i) {
    if (i % 4 == 0)
        sink = i;
}
static void work(int n) { for (int i = 0; i < n; i++) step(i); }
";
/// The line of `WORK` that every fourth step runs.
const FOURTH: u32 = 10;

fn with_main(main: &str) -> Folder {
    Folder::with(&[("a.c", &format!("{WORK}{main}"))])
}

#[track_caller]
fn expect_steps(folder: &Folder, steps: u64, context: &str) {
    assert_eq!(folder.calls(DEFAULT, ["step"]), [steps], "{context}");
    assert_eq!(line_count(&folder.profile(DEFAULT), "step", FOURTH), steps / 4, "{context}");
}

#[test]
fn runs_add_up_in_a_file_that_does_not_grow() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    folder.run("jibc -O2 -fprofile-generate a.c; ./a.out 10");
    let size = folder.size(DEFAULT);
    folder.run("./a.out 20; ./a.out 30; ./a.out 0");
    assert_eq!(folder.calls(DEFAULT, ["main", "step", "rare"]), [4, 60, 6]);
    assert_eq!(folder.size(DEFAULT), size);
}

#[test]
fn eight_processes_that_finish_at_once_lose_nothing() {
    // Each says that it runs, and then waits for the end of its input.
    let folder = with_main(
        "int main(void) { char c; work(400); write(1, \"x\", 1); read(0, &c, 1); work(100000); }",
    );
    folder.run("jibc -O2 -fprofile-generate a.c; ./a.out </dev/null");
    let size = folder.size(DEFAULT);
    for round in 1..=3 {
        let ((gate, keeper), (mut signs, signer)) = (pipe().unwrap(), pipe().unwrap());
        let start = |_| {
            let mut command = folder.command("./a.out");
            command.stdin(gate.try_clone().unwrap()).stdout(signer.try_clone().unwrap());
            command.spawn().unwrap()
        };
        let children: Vec<_> = (0..8).map(start).collect();
        signs.read_exact(&mut [0; 8]).unwrap();
        drop(keeper);
        children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
        expect_steps(&folder, (1 + 8 * round) * 100_400, "");
    }
    // Whoever is alone with the file gives the room back.
    folder.run("./a.out </dev/null");
    expect_steps(&folder, 26 * 100_400, "");
    assert_eq!(folder.size(DEFAULT), size);
}

#[test]
fn a_fork_counts_once_what_came_before_it() {
    let folder = with_main(
        "int main(void) {
            work(1000);
            chdir(\"/\");
            for (int i = 0; i < 3; i++)
                if (fork() == 0) {
                    work(200000);
                    i ? exit(0) : _exit(0);
                }
            work(200000);
            while (wait(0) > 0) {}
        }",
    );
    for level in ["-O0", "-O2"] {
        folder.run(&format!("rm -f {DEFAULT}; jibc {level} -fprofile-generate a.c; ./a.out"));
        expect_steps(&folder, 801_000, level);
        assert_eq!(folder.calls(DEFAULT, ["main", "work"]), [1, 5]);
        assert_eq!(line_count(&folder.profile(DEFAULT), "main", 18), 3);
    }
}

#[test]
fn threads_are_counted_exactly() {
    let folder = with_main("void *run(void *unused) { work(1000000); return 0; }");
    folder.write(
        "main.c",
        "#include <pthread.h>
        void *run(void *);
        int main(void) {
            pthread_t threads[3];
            for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, run, 0);
            for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
        }",
    );
    let builds = [
        "jibc -O2 -fprofile-generate -pthread -c a.c main.c; jibc a.o main.o",
        "jibc -O0 -fprofile-generate -fprofile-update=atomic a.c main.c",
        "jibc -O2 -fprofile-generate a.c main.c",
    ];
    for build in builds {
        folder.run(&format!("rm -f {DEFAULT}; {build}; ./a.out"));
        expect_steps(&folder, 3_000_000, build);
    }
}

#[test]
fn only_a_threaded_program_pays_for_atomic_counts() {
    let folder = Folder::with(&[("a.c", STEPS)]);
    let has_atomics = |flag: &str| {
        folder.run(&format!("jibc -O2 -fprofile-generate {flag} --emit=ir a.c")).contains("atomic")
    };
    assert_eq!(["", "-pthread"].map(has_atomics), [false, true]);
}

#[test]
fn counts_outlive_every_kind_of_end_on_both_targets() {
    let folder = with_main(
        "static void end(const char *how) {
            int pair[2] = {0};
            if (!strcmp(how, \"abort\")) abort();
            if (!strcmp(how, \"_exit\")) _exit(3);
            if (!strcmp(how, \"check\")) sink = pair[strlen(how)];
            if (!strcmp(how, \"exec\")) execlp(\"false\", \"false\", (char *)0);
            raise(strcmp(how, \"SIGTERM\") ? SIGKILL : SIGTERM);
        }
        int main(int argc, char **argv) { work(400); end(argv[1]); work(400); }",
    );
    for target in Target::ALL {
        let triple = target.triple();
        folder.run(&format!("rm -f {DEFAULT}; jibc --target={triple} -O2 -fprofile-generate a.c"));
        for (runs, how) in (1..).zip(["abort", "_exit", "check", "exec", "SIGTERM", "SIGKILL"]) {
            let mut program = target.program(&folder.path("a.out"));
            let outcome = program.arg(how).current_dir(folder.path("")).outcome().unwrap();
            assert!(!outcome.status.success(), "{how}");
            expect_steps(&folder, 400 * runs, how);
            assert_eq!(folder.calls(DEFAULT, ["main", "work", "end"]), [runs; 3], "{how}");
        }
    }
}

#[test]
fn a_call_is_counted_even_if_its_first_check_fails() {
    for (index, calls) in [("i", 101), ("100 * argc", 1)] {
        let source = format!(
            "int table[100];
            static int get(int i) {{ return table[i]; }}
            int main(int argc, char **argv) {{
                int sum = 0;
                table[argc] = 1;
                for (int i = 0; i < 200 * argc; i++) sum += get({index});
                return sum;
            }}"
        );
        let folder = Folder::with(&[("a.c", &source)]);
        folder.run("jibc -O2 -fprofile-generate a.c; ! ./a.out");
        assert_eq!(folder.calls(DEFAULT, ["main", "get"]), [1, calls]);
    }
}

#[test]
fn a_vector_loop_counts_each_call_and_branch_up_to_a_failed_check() {
    let source = "int a[1000];
        static int halve(int x) {
            if (x % 3 == 0)
                x /= 2;
            return x + 1;
        }
        __attribute__((noinline)) void all(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] = halve(a[i]); }
        int main(int argc, char **argv) {
            for (int i = 0; i < 1000; i++) a[i] = i == 601 ? 0x7fffffff : i;
            all(1000 * argc, a);
        }";
    let folder = Folder::with(&[("a.c", source)]);
    for target in Target::ALL {
        let build = format!("jibc --target={} -O2 -fprofile-generate a.c", target.triple());
        let remarks = folder.messages(&format!("rm -f {DEFAULT}; {build} --remarks"));
        assert!(
            remarks.lines().any(|it| it.starts_with("a.c:7:") && it.contains("rounds at once")),
            "{remarks}"
        );
        let outcome = target.program(&folder.path("a.out")).current_dir(folder.path("")).outcome();
        assert!(outcome.unwrap().stderr.contains("a.c:5:"));
        assert_eq!(folder.calls(DEFAULT, ["halve"]), [602]);
        assert_eq!(line_count(&folder.profile(DEFAULT), "halve", 4), 201);
    }
}

#[test]
fn long_jumps_and_destructors_are_counted_exactly() {
    let folder = with_main(
        "#include <setjmp.h>
        static jmp_buf back;
        static void leap(int i) {
            if (i % 3 == 0) longjmp(back, 1);
            work(4);
        }
        __attribute__((destructor)) static void last(void) { work(40); }
        __attribute__((constructor)) static void first(void) { work(400); }
        int main(void) {
            for (volatile int i = 0; i < 9; i++)
                if (setjmp(back) == 0) {
                    leap(i);
                    sink++;
                } else
                    sink--;
        }",
    );
    folder.run("jibc -O2 -fprofile-generate a.c; ./a.out");
    expect_steps(&folder, 464, "");
    let profile = folder.profile(DEFAULT);
    assert_eq!([24, 27].map(|line| line_count(&profile, "main", line)), [9, 3]);
}

#[test]
fn shared_libraries_count_into_the_same_file() {
    let main = "#include <dlfcn.h>
        int linked(int);
        int main(void) {
            for (int i = 0; i < 3; i++) {
                void *plugin = dlopen(\"./plugin.so\", RTLD_NOW);
                int (*loaded)(int) = (int (*)(int))dlsym(plugin, \"loaded\");
                loaded(linked(i)), loaded(i);
                dlclose(plugin);
            }
        }";
    let folder = Folder::with(&[
        ("main.c", main),
        ("linked.c", "int linked(int i) { return i + 1; }"),
        ("plugin.c", "int loaded(int i) { return i - 1; }"),
    ]);
    folder.run(
        "jibc -O2 -fprofile-generate -shared linked.c -o liblinked.so
        jibc -O2 -fprofile-generate -shared plugin.c -o plugin.so
        jibc -O2 -fprofile-generate main.c -L. -llinked -Wl,-rpath,. -o counted; ./counted
        gcc main.c -L. -llinked -Wl,-rpath,. -o plain; ./plain",
    );
    assert_eq!(folder.calls(DEFAULT, ["main", "linked", "loaded"]), [1, 6, 12]);
}

#[test]
fn objects_count_however_they_are_linked() {
    let folder = Folder::with(&[("a.c", STEPS), ("b.c", "void idle(void) {}")]);
    folder.run("jibc -O2 -fprofile-generate -c a.c b.c");
    let linkers = ["jibc", "gcc", "gcc -static", "gcc -no-pie -Wl,--gc-sections"];
    for (runs, linker) in (1..).zip(linkers) {
        folder.run(&format!("{linker} a.o b.o; ./a.out 10"));
        assert_eq!(folder.calls(DEFAULT, ["step", "idle"]), [10 * runs, 0], "{linker}");
    }
}
