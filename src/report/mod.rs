//! The page that `jibc report` writes: one file, with its data as JSON and the scripts for it.

mod history;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use jib_ir::{Function, Module, Symbol};
use jib_midend::{Log, Observation};
use rayon::prelude::*;
use serde::Serialize;

use crate::remarks::{Place, Remark, SourceLines};
use history::History;

const TEMPLATE: &str = include_str!("page/index.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = concat!(
    include_str!("page/common.js"),
    include_str!("page/summary.js"),
    include_str!("page/source.js"),
    include_str!("page/graph.js"),
    include_str!("page/diff.js"),
    include_str!("page/function.js"),
    include_str!("page/main.js"),
);

/// Collects the history of each function while passes run on all threads.
#[derive(Default)]
pub struct Recorder {
    histories: Mutex<BTreeMap<Symbol, Arc<Mutex<History>>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    title: &'a str,
    has_profile: bool,
    /// How often checks run, before and after optimisation.
    check_runs: [f64; 2],
    files: Vec<File<'a>>,
    remarks: Vec<Remark<'a>>,
    functions: Vec<FunctionEntry<'a>>,
    /// For each file of the module, its index in `files`.
    file_indices: Vec<Option<usize>>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    text: std::borrow::Cow<'a, str>,
    heat: BTreeMap<u32, f32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionEntry<'a> {
    name: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    is_emitted: bool,
    work: f64,
    checks: usize,
    history: String,
}

impl Recorder {
    /// Records the functions as they are before any pass.
    pub fn start(&self, module: &Module) {
        let functions: Vec<&Function> = module.functions().collect();
        functions.into_par_iter().for_each(|func| {
            self.record(&Observation { pass: "front end", module, func, changed: true })
        });
    }

    /// Records a function after a pass, if that changed it.
    pub fn record(&self, seen: &Observation) {
        if seen.changed {
            let history = lock(&self.histories).entry(seen.func.symbol()).or_default().clone();
            lock(&history).record(seen);
        }
    }

    /// The page for an optimised module, which was made from these sources.
    pub fn page(
        &self,
        title: &str,
        module: &Module,
        log: &Log,
        sources: &SourceLines,
    ) -> Result<String> {
        let findings = log.findings();
        let (files, file_indices) = files(module, log, sources);
        let page = Page {
            title,
            has_profile: log.first_survey.iter().any(|survey| survey.is_measured),
            check_runs: [
                log.first_survey.iter().flat_map(|survey| &survey.checks).map(|c| c.heat).sum(),
                findings.iter().filter_map(|finding| finding.count).sum::<u64>() as f64,
            ],
            files,
            file_indices,
            remarks: findings.iter().map(|finding| Remark::new(module, sources, finding)).collect(),
            functions: self.functions(module, log)?,
        };
        // With no `<` in it, no text of the program can end the script element or start a comment.
        let data = serde_json::to_string(&page)?.replace('<', "\\u003c");
        Ok(TEMPLATE
            .replace("{{style}}", STYLE)
            .replace("{{script}}", SCRIPT)
            .replace("{{data}}", &data))
    }

    fn functions<'a>(&self, module: &'a Module, log: &Log) -> Result<Vec<FunctionEntry<'a>>> {
        let surveys: BTreeMap<Symbol, _> =
            log.last_survey.iter().map(|survey| (survey.function, survey)).collect();
        let entry = |(&symbol, history): (&Symbol, &Arc<Mutex<History>>)| {
            let survey = surveys.get(&symbol);
            Ok(FunctionEntry {
                name: module.symbols.name(symbol),
                place: Place::new(module, module.symbols[symbol].loc),
                is_emitted: module.is_defined(symbol),
                work: survey.map_or(0.0, |survey| survey.work),
                checks: survey.map_or(0, |survey| survey.checks.len()),
                history: lock(history).pack()?,
            })
        };
        let mut entries: Vec<FunctionEntry> =
            lock(&self.histories).par_iter().map(entry).collect::<Result<_>>()?;
        entries.sort_by(|a, b| b.work.total_cmp(&a.work));
        Ok(entries)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no pass panicked")
}

/// The files that hold code, and where each file of the module is among them.
fn files<'a>(
    module: &'a Module,
    log: &Log,
    sources: &'a SourceLines,
) -> (Vec<File<'a>>, Vec<Option<usize>>) {
    let mut heat: BTreeMap<jib_ir::FileId, BTreeMap<u32, f32>> = BTreeMap::new();
    for (&(file, line), &runs) in log.first_survey.iter().flat_map(|survey| &survey.lines) {
        let most = heat.entry(file).or_default().entry(line).or_default();
        *most = most.max(runs as f32);
    }
    let (mut files, mut indices) = (Vec::new(), vec![None; module.files.len()]);
    for (id, heat) in heat {
        let name = &module.files[id];
        if let Some(text) = sources.text(name) {
            indices[id.as_u32() as usize] = Some(files.len());
            files.push(File { name, text, heat });
        }
    }
    (files, indices)
}
