//! Links `jibc` at a fixed address, as gcc's compiler proper is. A build starts it once for each
//! file, and relocating its tables would take half a millisecond each time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
