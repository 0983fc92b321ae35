//! From a module to an object, with the parts of the runtime that it needs, or to a listing.

use anyhow::Result;
use jib_backend::Emit;
use jib_frontend::Checks;
use jib_frontend::syntax::SourceFile;
use jib_frontend::syntax::preprocess::{self, Preprocessed};
use jib_ir::Module;
use jib_runtime::Piece;

use super::Build;
use crate::cli;

impl Build<'_> {
    pub(super) fn listing(&self, module: Module, form: cli::Emit) -> Result<Vec<u8>> {
        match form {
            cli::Emit::Ir => Ok(jib_ir::text::print(&module, jib_ir::text::Style::Llvm).into()),
            cli::Emit::Clif => self.generate(module, Emit::Clif),
            cli::Emit::Asm => self.generate(module, Emit::Asm),
        }
    }

    pub(super) fn generate(&self, mut module: Module, emit: Emit) -> Result<Vec<u8>> {
        self.map_paths(&mut module);
        let is_needed = |piece: &&Piece| {
            piece.provides.iter().any(|name| jib_backend::refers_to(&module, name))
        };
        let runtime: Vec<_> = self.timings.stage("translating the runtime", || {
            jib_runtime::PIECES
                .iter()
                .filter(is_needed)
                .map(|piece| self.translate_piece(piece))
                .collect()
        });
        let modules: Vec<_> = std::iter::once(&module).chain(&runtime).collect();
        let bytes = self.timings.stage("generating code", || {
            jib_backend::compile(&modules, &self.settings.backend, emit)
        })?;
        self.discard(module);
        Ok(bytes)
    }

    /// Rewrites the paths that debuggers and failed checks show.
    fn map_paths(&self, module: &mut Module) {
        let of_unit =
            module.debug.iter_mut().flat_map(|unit| [&mut unit.source, &mut unit.directory]);
        for path in module.files.values_mut().chain(of_unit) {
            *path = self.settings.debug_prefixes.apply(path);
        }
    }

    /// None of the user's flags but the target reach the runtime.
    fn translate_piece(&self, piece: &Piece) -> Module {
        let architecture = self.settings.preprocessor.architecture;
        let options = preprocess::Options {
            architecture,
            no_standard_directories: true,
            ..Default::default()
        };
        let file = SourceFile::new(format!("<{}>", piece.name), piece.source.as_bytes());
        let Preprocessed { tokens, names, sources, .. } =
            preprocess::preprocess(file, &options, |_, _| false);
        let target =
            jib_frontend::Target { architecture, char_is_signed: options.char_is_signed() };
        let options =
            jib_frontend::Options { target, checks: Checks::all(false), ..Default::default() };
        let (module, diagnostics) = jib_frontend::compile(tokens, names, &sources, &options);
        let mut module = module.unwrap_or_else(|| {
            let errors: String =
                diagnostics.iter().map(|error| error.render(&sources, false)).collect();
            panic!("the runtime does not compile:\n{errors}")
        });
        if piece.is_busy && self.settings.optimizes {
            let passes = jib_midend::parse_passes("mem2reg").expect("the pass exists");
            jib_midend::Runner::new(&Default::default()).run(&mut module, &passes);
        }
        module
    }
}
