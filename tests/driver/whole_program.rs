//! Sources that are optimised as one program behave as if their objects had been linked.

use crate::folder::Folder;

/// The output of a program, which must be the same whether or not its sources are joined.
#[track_caller]
fn output(folder: &Folder, arguments: &str) -> String {
    let separate = folder.run(&format!("jibc -O0 {arguments}; ./a.out"));
    assert_eq!(folder.run(&format!("jibc -O2 --verify-each {arguments}; ./a.out")), separate);
    separate
}

#[test]
fn names_resolve_as_in_the_linker() {
    let first = "static int same(void) { return 1; }
        static int later = 2;
        __attribute__((weak)) int hook(void) { return 3; }
        int original(void) __attribute__((alias(\"hook\")));
        int shared[2];
        int (*pointer)(void) = same;
        int first(void) { return same() * 100 + later++ * 10 + hook(); }";
    let second = "int printf(const char *, ...), first(void), original(void);
        extern int (*pointer)(void), absent(void) __attribute__((weak));
        static int same(void) { return 4; }
        int later = 5, shared[400], after = 6;
        int hook(void) { return 7; }
        __attribute__((constructor)) static void start(void) { shared[399] = 8; }
        int main(void) {
            printf(\"%d %d %d %d %d %d %d %d\", first(), same(), later, original(), pointer(), shared[399], after, !absent);
        }";
    let folder = Folder::with(&[("a.c", first), ("b.c", second)]);
    for order in ["a.c b.c", "b.c a.c"] {
        assert_eq!(output(&folder, &format!("-fcommon {order}")), "127 4 5 3 1 8 6 1");
    }
    folder.refuses("jibc -O2 a.c b.c", "'shared' is defined twice\n  at a.c:5:");
}

#[test]
fn a_trap_names_its_own_file() {
    let main = "int get(int); int main(int argc, char **argv) { return get(argc + 2); }";
    let folder = Folder::with(&[
        ("a.c", main),
        ("b.c", "int table[3];\nint get(int i) { return table[i]; }"),
    ]);
    assert!(folder.try_run("jibc run a.c b.c").2.starts_with("b.c:2:"));
}

#[test]
fn what_the_c_library_or_an_object_names_stays_exported() {
    let source = "#include <stdio.h>\n#include <string.h>
        static _Alignas(16) char heap[1 << 20];
        static size_t used;
        void *malloc(size_t size) { used += (size + 15) & -16; return heap + used - ((size + 15) & -16); }
        void free(void *block) {}
        int helper(void) { return 1; }
        int main(void) { char *copy = strdup(\"x\"); printf(\"%d\", (size_t)copy - (size_t)heap < sizeof heap); }";
    let folder = Folder::with(&[
        ("a.c", source),
        ("user.c", "int helper(void); int user(void) { return helper(); }"),
    ]);
    assert_eq!(output(&folder, "a.c"), "1");
    assert!(!folder.run("nm -g a.out").contains("helper"));
    assert!(folder.run("jibc -O2 a.c -rdynamic; nm -D a.out").contains("helper"));
    folder.run("jibc -c user.c; jibc -O2 a.c user.o");
}
