//! Cranelift's settings for a target.

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use jib_ir::Arch;
use target_lexicon::Triple;

use crate::{Level, Options};

const V2_FEATURES: &[&str] = &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"];
const V3_FEATURES: &[&str] =
    &["has_avx", "has_avx2", "has_fma", "has_bmi1", "has_bmi2", "has_lzcnt"];

/// The extensions of x86 that the translation cares about.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) sse4: bool,
    pub(crate) avx: bool,
    pub(crate) bmi2: bool,
}

/// A processor, with Cranelift's code generators for it.
pub(crate) struct Machine {
    pub(crate) arch: Arch,
    pub(crate) features: Features,
    plain: OwnedTargetIsa,
    framed: OwnedTargetIsa,
}

impl Machine {
    pub(crate) fn new(arch: Arch, options: &Options) -> Self {
        let builder = isa_builder(arch, options.level);
        let finish = |framed| {
            builder.finish(flags(options.verify, framed)).expect("the settings are consistent")
        };
        let plain = finish(false);
        let flags = plain.isa_flags();
        let has = |name| flags.iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        let features =
            Features { sse4: has("has_sse41"), avx: has("has_avx"), bmi2: has("has_bmi2") };
        Self { arch, features, plain, framed: finish(true) }
    }

    /// The code generator; a `framed` one sets up a frame pointer even in a leaf function.
    pub(crate) fn isa(&self, framed: bool) -> &dyn TargetIsa {
        if framed { &*self.framed } else { &*self.plain }
    }
}

fn isa_builder(arch: Arch, level: Level) -> isa::Builder {
    let triple = match arch {
        Arch::X86_64 => "x86_64-unknown-linux-gnu",
        Arch::Aarch64 => "aarch64-unknown-linux-gnu",
    };
    let triple: Triple = triple.parse().expect("the triple is valid");
    let is_host = triple.architecture == Triple::host().architecture;
    let mut builder = isa::lookup(triple).expect("both targets are built in");
    let features: &[&[&str]] = match (arch, level) {
        (Arch::X86_64, Level::V2) => &[V2_FEATURES],
        (Arch::X86_64, Level::V3) => &[V2_FEATURES, V3_FEATURES],
        _ => &[],
    };
    for feature in features.iter().copied().flatten() {
        builder.enable(feature).expect("Cranelift knows the feature");
    }
    if level == Level::Native && is_host {
        cranelift_native::infer_native_flags(&mut builder).expect("the host is a known target");
    }
    builder
}

fn flags(verify: bool, framed: bool) -> settings::Flags {
    let switch = |on: bool| if on { "true" } else { "false" };
    let mut builder = settings::builder();
    for (name, value) in [
        ("opt_level", "none"),
        ("is_pic", "true"),
        ("tls_model", "elf_gd"),
        // Touching each page of a large frame keeps it from stepping over the stack's guard.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("enable_verifier", switch(verify)),
        ("preserve_frame_pointers", switch(framed)),
    ] {
        builder.set(name, value).expect("Cranelift knows the setting");
    }
    settings::Flags::new(builder)
}
