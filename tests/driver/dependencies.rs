//! `-M` and its kin.

use crate::folder::{Folder, words};

fn project() -> Folder {
    Folder::with(&[
        ("t.c", "#include \"a.h\"\n#include <errno.h>\n#include <stddef.h>\n#include \"a.h\""),
        ("a.h", ""),
    ])
}

#[test]
fn rules_go_where_cc_puts_them() {
    let folder = project();
    assert_eq!(words(&folder.run("jibc -MM t.c")), "t.o: t.c \\ a.h");
    assert_eq!(
        words(&folder.run("mkdir out; jibc -MMD -MP -c t.c -o out/x.o; cat out/x.d")),
        "out/x.o: t.c \\ a.h a.h:"
    );
    assert_eq!(
        words(&folder.run("jibc -MMD -MT '$(A)' -MQ '$b' -MFdeps -c t.c; cat deps")),
        "$(A) $$b: t.c \\ a.h"
    );
    let rule = folder.run("jibc -Wp,-MD,all.d -c t.c; cat all.d");
    assert!(rule.contains("/errno.h") && !rule.contains("stddef.h"), "{rule}");
}

#[test]
fn a_header_that_is_yet_to_be_generated_is_listed_on_request() {
    let folder = Folder::with(&[("t.c", "#include \"made.h\"")]);
    assert_eq!(words(&folder.run("jibc -MM -MG t.c")), "t.o: t.c \\ made.h");
    folder.refuses("jibc -MMD -c t.c", "cannot find the header 'made.h'");
}

#[test]
fn make_reads_odd_names_as_names() {
    for name in
        ["a b", "$(shell exit 1)$x", "a#b", "a:b", "a%b", "a=b", "a;false", "a|b", "a\\ b", "größe"]
    {
        let header = format!("{name}/{name}.h");
        let makefile = "t.o:\n\t@touch t.o; echo made\ninclude t.d";
        let folder = Folder::with(&[
            ("t.c", &format!("#include \"{header}\"")),
            (&header, ""),
            ("Makefile", makefile),
        ]);
        folder.run("jibc -MMD -MP -c t.c; touch -d yesterday t.c */*.h; touch -d '1 hour ago' t.o; make -q t.o");
        assert_eq!(folder.run("touch */*.h; make t.o"), "made\n", "{name}");
        assert_eq!(folder.run("rm */*.h; make t.o"), "made\n", "{name}");
    }
}
