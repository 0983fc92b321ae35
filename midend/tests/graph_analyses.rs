//! Dominators, cycles and frequencies of random graphs, against their definitions.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use jib_ir::{
    Block, Dominators, Edge, Function, Int, Linkage, Loc, Module, Op, Signature, SymbolData, Type,
};
use jib_midend::analysis::{Cycles, Frequencies, loop_headers};
use jib_midend::analyze;

const GRAPHS: u64 = 1500;

type Blocks = BTreeSet<Block>;

/// A function whose blocks only switch, with self edges, duplicate edges and tangles.
fn random_graph(rng: &mut Rng) -> (Module, Function) {
    let (mut module, signature) =
        (Module::default(), Arc::new(Signature::new(&[Type::I32], Type::Void)));
    let symbol =
        module.symbols.add("f", SymbolData::function(signature.clone(), Linkage::External));
    let mut func = Function::new(symbol, signature);
    let blocks: Vec<Block> = (0..rng.usize(1..24)).map(|_| func.add_block()).collect();
    let disorder = rng.u32(5..60);
    for (position, block) in func.blocks().enumerate().collect::<Vec<_>>() {
        let later = &blocks[position..];
        let mut target = |index| {
            let is_orderly = index == 0 || rng.u32(..100) > disorder;
            let choices = if is_orderly { &later[..later.len().min(3)] } else { &blocks };
            choices[rng.usize(..choices.len())]
        };
        let count = if later.is_empty() { 0 } else { 1 + (position * 7 + disorder as usize) % 3 };
        let targets: Vec<Block> = (0..count).map(&mut target).collect();
        end_block(&mut func, block, &targets);
    }
    func.remove_unreachable_blocks();
    (module, func)
}

fn end_block(func: &mut Function, block: Block, targets: &[Block]) {
    let cases = (1..targets.len()).map(|case| Int::new(32, case as i128)).collect();
    let op = if targets.is_empty() { Op::Return(None) } else { Op::Switch(func.param(0), cases) };
    func.set_terminator(block, op, targets, Loc::default());
}

fn for_each_graph(check: impl Fn(&Module, &mut Function, &mut Rng)) {
    for seed in 0..GRAPHS {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (module, mut func) = random_graph(&mut rng);
        check(&module, &mut func, &mut rng);
    }
}

/// The blocks that paths inside `allowed` reach from `starts`.
fn reached(func: &Function, starts: impl Iterator<Item = Block>, allowed: &Blocks) -> Blocks {
    let (mut seen, mut pending): (Blocks, Vec<Block>) = (Blocks::new(), starts.collect());
    while let Some(block) = pending.pop() {
        if allowed.contains(&block) && seen.insert(block) {
            pending.extend(func.succs(block));
        }
    }
    seen
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    for_each_graph(|_, func, _| {
        let dominators = Dominators::new(func);
        for above in func.blocks() {
            let others = func.blocks().filter(|&block| block != above).collect();
            let without = reached(func, [func.entry()].into_iter(), &others);
            for below in func.blocks() {
                assert_eq!(dominators.dominates(above, below), !without.contains(&below));
                assert_eq!(
                    dominators.ancestors(below).any(|a| a == above),
                    !without.contains(&below)
                );
            }
        }
    });
}

#[test]
fn an_updated_dominator_tree_equals_a_fresh_one() {
    for_each_graph(|_, func, rng| {
        let mut dominators = Dominators::new(func);
        for _ in 0..8 {
            (0..rng.u32(1..3)).for_each(|_| edit_at_random(func, rng));
            dominators = dominators.updated(func);
            assert_eq!(dominators, Dominators::new(func));
        }
    });
}

fn edit_at_random(func: &mut Function, rng: &mut Rng) {
    let edges: Vec<Edge> = func.blocks().flat_map(|block| func.edges(block)).collect();
    let edge = edges[rng.usize(..edges.len())];
    let (target, other) = (func.target(edge), func.target(edges[rng.usize(..edges.len())]));
    match rng.u32(..5) {
        0 => _ = func.split_edge(edge),
        1 => func.redirect_edge(edge, other, &[]),
        2 => _ = func.keep_only_edge(edge),
        3 => {
            let copies = func.clone_blocks(&[target]);
            func.redirect_to_copy(edge, &copies);
        }
        _ if edge.from != func.entry()
            && func.edges(edge.from).len() == 1
            && func.single_pred(target).is_some() =>
        {
            func.merge_into_pred(target);
        }
        _ => {}
    }
    func.remove_unreachable_blocks();
}

/// The maximal strongly connected regions with an edge, among some blocks.
fn regions(func: &Function, blocks: &Blocks) -> BTreeSet<Blocks> {
    let after = |block| reached(func, func.succs(block), blocks);
    let region =
        |&block: &Block| after(block).into_iter().filter(|&b| after(b).contains(&block)).collect();
    blocks.iter().map(region).filter(|region: &Blocks| !region.is_empty()).collect()
}

#[test]
fn cycles_are_the_strongly_connected_regions_without_their_parents_header() {
    for_each_graph(|_, func, _| {
        let cycles = Cycles::new(func);
        let blocks_of = |cycle| cycles.blocks(cycle).iter().copied().collect::<Blocks>();
        let outermost = cycles.inner_to_outer().filter(|&cycle| cycles.parent(cycle).is_none());
        assert_eq!(
            outermost.map(blocks_of).collect::<BTreeSet<_>>(),
            regions(func, &func.blocks().collect())
        );
        for cycle in cycles.inner_to_outer() {
            let (header, mut blocks) = (cycles.header(cycle), blocks_of(cycle));
            let is_entry =
                |&&block: &&Block| func.preds(block).iter().any(|e| !blocks.contains(&e.from));
            let entries: Vec<Block> = blocks.iter().filter(is_entry).copied().collect();
            assert!(entries.contains(&header));
            assert_eq!(cycles.is_reducible(cycle), entries.len() == 1);
            assert!(
                func.blocks().all(|block| cycles.contains(cycle, block) == blocks.contains(&block))
            );
            blocks.remove(&header);
            let children: BTreeSet<Blocks> =
                cycles.children(cycle).iter().copied().map(blocks_of).collect();
            assert_eq!(children, regions(func, &blocks));
        }
        let headers = loop_headers(func, &func.reverse_postorder());
        assert!(
            func.blocks().all(|block| headers.contains(block) == cycles.headed_by(block).is_some())
        );
    });
}

#[test]
fn each_block_runs_as_often_as_it_is_entered() {
    for_each_graph(|module, func, rng| {
        for block in func.blocks().filter(|_| rng.bool()).collect::<Vec<Block>>() {
            func.set_weights(
                block,
                &func.edges(block).map(|_| 1 << rng.u32(..12)).collect::<Vec<u64>>(),
            );
        }
        let frequencies = analyze::<Frequencies>(module, func);
        for block in func.blocks().skip(1) {
            let inflow: f64 = func.preds(block).iter().map(|&edge| frequencies.edge(edge)).sum();
            assert!((inflow / frequencies.block(block) - 1.0).abs() < 1e-9, "{block}");
        }
        let returns = func.blocks().filter(|&block| func.edges(block).len() == 0);
        assert!((returns.map(|block| frequencies.block(block)).sum::<f64>() - 1.0).abs() < 1e-9);
    });
}
