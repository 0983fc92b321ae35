//! An empty `asm` statement keeps what its operands show it.

use crate::folder::Folder;

/// The optimised IR of a function that wipes a secret and then runs `statement`.
fn wipe_before(statement: &str) -> String {
    let source = format!(
        "#include <string.h>
int f(const char *text) {{
    char key[64], *pointer = key;
    memcpy(key, text, sizeof key);
    int part = key[*text & 63];
    memset(key, 0, sizeof key);
    {statement};
    return part;
}}"
    );
    Folder::with(&[("t.c", &source)]).run("jibc -O2 --emit=ir t.c")
}

#[test]
fn a_wipe_stays_if_a_barrier_is_shown_the_memory() {
    let is_wiped = |statement| wipe_before(statement).contains("call void @llvm.memset");
    for statement in [
        r#"asm volatile("" :: "r"(key) : "memory")"#,
        r#"asm volatile("" :: "g"((long)pointer) : "memory")"#,
        r#"asm volatile("" :: "m"(*pointer) : "memory")"#,
        r#"asm volatile("" : "+m"(key))"#,
        r#"asm volatile("" : "+r"(pointer) :: "memory")"#,
        r#"asm volatile("" : "=r"(pointer) : "0"(pointer) : "memory")"#,
    ] {
        assert!(is_wiped(statement), "{statement}");
    }
    assert!(!is_wiped(""));
}

#[test]
fn an_operand_is_computed() {
    assert!(wipe_before(r#"asm volatile("" :: "r"(part ^ 12345))"#).contains("12345"));
}
