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

#[derive(Serialize)]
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
        if self.steps.last().is_none_or(|last| !self.is_same_code(&last.blocks, &blocks)) {
            self.steps.push(Step { pass, blocks });
        }
    }

    /// Whether two states differ at most in the numbers of their values and blocks.
    fn is_same_code(&self, old: &[BlockState], new: &[BlockState]) -> bool {
        let is_alike = |(old, new): (&BlockState, &BlockState)| {
            (old.heat, old.insts.len(), &old.edges) == (new.heat, new.insts.len(), &new.edges)
        };
        old.len() == new.len()
            && old.iter().zip(new).all(is_alike)
            && self.renumbered(old).eq(self.renumbered(new))
    }

    /// The text of the instructions in pieces, with names numbered in the order that they appear.
    fn renumbered<'a>(
        &'a self,
        blocks: &'a [BlockState],
    ) -> impl Iterator<Item = (usize, &'a str)> {
        let mut names = IndexSet::new();
        let lines = blocks.iter().flat_map(|block| &block.insts).map(|&line| &self.lines[line].0);
        lines.flat_map(|text| text.split([' ', ',', '(', ')'])).map(move |word| {
            if word.starts_with('%') { (names.insert_full(word).0, "%") } else { (0, word) }
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbering_is_no_change_but_another_operand_is() {
        let lines =
            ["%7 = add i32 %0, 1", "ret i32 %7", "%2 = add i32 %0, 1", "ret i32 %2", "ret i32 %0"];
        let history =
            History { lines: lines.map(|text| (text.into(), 0, 0)).into(), steps: Vec::new() };
        let state = |insts: [usize; 2]| {
            [BlockState { name: "bb0".into(), heat: 1.0, insts: insts.into(), edges: Vec::new() }]
        };
        assert!(history.is_same_code(&state([0, 1]), &state([2, 3])));
        assert!(!history.is_same_code(&state([0, 1]), &state([2, 4])));
    }
}
