//! Records each function's IR after every pass that changes it.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexSet;
use jib_ir::text::{Names, print_inst};
use jib_ir::{Block, Inst};
use jib_midend::Observation;
use jib_midend::analysis::Frequencies;
use serde::Serialize;

/// The states of one function. Most lines outlive a pass, so each is stored once.
#[derive(Default, Serialize)]
pub struct History {
    /// An instruction's text, file and line.
    #[serde(serialize_with = "in_order")]
    lines: IndexSet<(String, u32, u32)>,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    pass: &'static str,
    blocks: Vec<BlockState>,
}

#[derive(PartialEq, Serialize)]
struct BlockState {
    name: String,
    heat: f32,
    /// Indices of lines.
    insts: Vec<usize>,
    /// The index of each target, and the chance of going there.
    edges: Vec<(usize, f32)>,
}

impl History {
    pub fn record(&mut self, &Observation { pass, module, func, .. }: &Observation) {
        let frequencies = jib_midend::analyze::<Frequencies>(module, func);
        let (names, order) = (Names::by_index(module, func), func.reverse_postorder());
        let mut positions = vec![0; func.block_capacity()];
        order
            .iter()
            .enumerate()
            .for_each(|(position, block)| positions[block.as_u32() as usize] = position);
        let mut line = |inst: Inst| {
            let loc = func.loc(inst);
            self.lines
                .insert_full((
                    print_inst(&names, inst).replace('\n', ""),
                    loc.file.as_u32(),
                    loc.line,
                ))
                .0
        };
        let state = |&block: &Block| {
            let mut edges: Vec<(usize, f32)> = Vec::new();
            for edge in func.edges(block) {
                let (target, chance) = (
                    positions[func.target(edge).as_u32() as usize],
                    frequencies.probability(edge) as f32,
                );
                match edges.iter_mut().find(|(known, _)| *known == target) {
                    Some((_, total)) => *total += chance,
                    None => edges.push((target, chance)),
                }
            }
            let heat =
                frequencies.block(block) * func.entry_count.map_or(1.0, |count| count as f64);
            BlockState {
                name: names.block(block).to_string(),
                heat: heat as f32,
                insts: func.insts(block).map(&mut line).collect(),
                edges,
            }
        };
        let blocks: Vec<BlockState> = order.iter().map(state).collect();
        if self.steps.last().is_none_or(|last| last.blocks != blocks) {
            self.steps.push(Step { pass, blocks });
        }
    }

    /// JSON, compressed with zlib, in Base64.
    pub fn pack(&self) -> Result<String> {
        const LEVEL: u8 = 4;
        Ok(BASE64_STANDARD
            .encode(miniz_oxide::deflate::compress_to_vec_zlib(&serde_json::to_vec(self)?, LEVEL)))
    }
}

fn in_order<S: serde::Serializer>(
    lines: &IndexSet<(String, u32, u32)>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lines)
}
