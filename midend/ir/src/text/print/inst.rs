//! One instruction. Operations that are no instructions in LLVM become calls.

use std::fmt::{self, Display};

use super::symbols::{passing, result_extension};
use super::{BodyPrinter, list};
use crate::text::spelling::{CHECK, FLAGS, REDUCE, Spelled, suffix};
use crate::{AtomicOp, BinOp, Call, Flags, Inst, Intrinsic, Op, Scalar, Type, UnOp, Value};

impl BodyPrinter<'_, '_> {
    /// An instruction without its metadata.
    pub(super) fn operation(&mut self, inst: Inst) {
        let (names, func) = (self.names, self.func);
        let (op, ty, flags) = (func.op(inst), func.ty(inst.value()), func.flags(inst.value()));
        if let Op::Splat(value) = *op {
            return self.splat(inst, value);
        }
        self.printer.out.push_str("  ");
        if ty != Type::Void {
            put!(self.printer.out, "{} = ", names.value(inst.value()));
        }
        let args = op.operands();
        let all = || list(args.iter().map(|&arg| names.typed(arg)));
        let two = |[a, b]: [Value; 2]| {
            fmt::from_fn(move |f| write!(f, "{}, {}", names.typed(a), names.value(b)))
        };
        let (words, is_call) = (flag_words(flags), |word: &str| word.contains('.'));
        let mut out = &mut self.printer.out;
        match *op {
            Op::Phi(ref inputs) => self.phi(inst, inputs),
            Op::Binary(op, args) if is_call(op.spelling()) => self.binary_call(op, args, ty),
            Op::Binary(op, args) => put!(out, "{}{words} {}", op.spelling(), two(args)),
            Op::Unary(UnOp::FNeg, _) => put!(out, "fneg {}", all()),
            Op::Unary(op, _) => {
                let gives_poison = if flags.contains(Flags::NSW) { "i1 true" } else { "i1 false" };
                let extra =
                    matches!(op, UnOp::Abs | UnOp::Ctlz | UnOp::Cttz).then_some(gives_poison);
                self.helper_call(ty, op.spelling(), &[ty], args, extra);
            }
            Op::Cast(op, value) if is_call(op.spelling()) => {
                self.helper_call(ty, op.spelling(), &[ty, func.ty(value)], args, None);
            }
            Op::Cast(op, _) => put!(out, "{}{words} {} to {ty}", op.spelling(), all()),
            Op::Icmp(pred, args) => put!(out, "icmp{words} {pred} {}", two(args)),
            Op::Fcmp(pred, args) => put!(out, "fcmp {} {}", pred.spelling(), two(args)),
            Op::Select(_) => put!(out, "select {}", all()),
            Op::Freeze(_) => put!(out, "freeze {}", all()),
            Op::Overflowing(op, [a, _]) => {
                self.helper_call(ty, op.spelling(), &[func.ty(a)], args, None);
            }
            Op::Extract(whole, index) | Op::Insert([whole, _], index) => {
                let verb = if args.len() == 1 { "extract" } else { "insert" };
                match func.ty(whole).is_vector() {
                    true => put!(out, "{verb}element {}, i64 {index}", all()),
                    false => put!(out, "{verb}value {}, {index}", all()),
                }
            }
            Op::Splat(_) => {}
            Op::Shuffle(_, ref lanes) => {
                let mask = list(lanes.iter().map(|lane| format!("i32 {lane}")));
                put!(out, "shufflevector {}, <{} x i32> <{mask}>", all(), lanes.len());
            }
            Op::Reduce(op, vector) => {
                let name = format!("{REDUCE}{}", op.spelling().trim_start_matches("llvm."));
                self.helper_call(ty, &name, &[func.ty(vector)], args, None);
            }
            Op::PtrAdd { scale, .. } => {
                put!(out, "getelementptr{words} {}, {}", sized(scale), all())
            }
            Op::Alloca { size, align, .. } => put!(out, "alloca {}, align {align}", sized(size)),
            Op::Load { volatile, .. } => {
                put!(out, "load{} {ty}, {}, align 1", volatility(volatile), all());
            }
            Op::Store { args: [address, value], volatile } => {
                let (value, address) = (names.typed(value), names.typed(address));
                put!(out, "store{} {value}, {address}, align 1", volatility(volatile));
            }
            Op::Intrinsic(which, _) => self.intrinsic(which, args, ty),
            Op::Call(ref call) => self.call(call),
            Op::Check(kind, [a, _]) => {
                let name = format!("{CHECK}{}", kind.spelling());
                self.helper_call(ty, &name, &[func.ty(a)], args, None);
            }
            Op::Assume(_) => self.helper_call(ty, "llvm.assume", &[], args, None),
            Op::Jump | Op::Branch(_) | Op::Switch(..) | Op::Return(_) | Op::Unreachable => {
                self.terminator(inst);
            }
        }
    }

    fn splat(&mut self, inst: Inst, value: Value) {
        let (names, ty) = (self.names, self.func.ty(inst.value()));
        let (first, lanes) = (names.auxiliary("lane", self.splat_count), ty.member_count());
        self.splat_count += 1;
        let (result, value) = (names.value(inst.value()), names.typed(value));
        put!(self.printer.out, "  %{first} = insertelement {ty} poison, {value}, i64 0\n");
        put!(self.printer.out, "  {result} = shufflevector {ty} %{first}, {ty} poison, ");
        put!(self.printer.out, "<{lanes} x i32> zeroinitializer");
    }

    fn binary_call(&mut self, op: BinOp, [a, b]: [Value; 2], ty: Type) {
        match op {
            BinOp::Rotl => self.helper_call(ty, op.spelling(), &[ty], &[a, a, b], None),
            BinOp::SMulHigh | BinOp::UMulHigh => {
                let callee = format!("@{}.{}", op.spelling(), suffix(ty));
                let (a, b) = (self.names.typed(a), self.names.typed(b));
                put!(self.printer.out, "call {ty} {callee}({a}, {b})");
                self.printer.helper(|| high_product_definition(&callee, op == BinOp::SMulHigh, ty));
            }
            _ => self.helper_call(ty, op.spelling(), &[ty], &[a, b], None),
        }
    }

    /// Calls, and declares, the function `stem.type...`. `extra` is a last argument with its type.
    pub(super) fn helper_call(
        &mut self,
        result: Type,
        stem: &str,
        overloads: &[Type],
        args: &[Value],
        extra: Option<&str>,
    ) {
        let (names, func) = (self.names, self.func);
        let callee = fmt::from_fn(|f| {
            write!(f, "{result} @{stem}")?;
            overloads.iter().try_for_each(|&ty| write!(f, ".{}", suffix(ty)))
        });
        let comma = if args.is_empty() || extra.is_none() { "" } else { ", " };
        let (values, extra) = (list(args.iter().map(|&a| names.typed(a))), extra.unwrap_or(""));
        put!(self.printer.out, "call {callee}({values}{comma}{extra})");
        let extra_type = extra.split_once(' ').map_or("", |(ty, _)| ty);
        let types = list(args.iter().map(|&arg| func.ty(arg)));
        self.printer.helper(|| format!("declare {callee}({types}{comma}{extra_type})"));
    }

    fn intrinsic(&mut self, which: Intrinsic, args: &[Value], ty: Type) {
        const COPY: &[Type] = &[Type::PTR, Type::PTR, Type::I64];
        let (stem, overloads, extra) = match which {
            Intrinsic::Memcpy => ("llvm.memcpy", COPY, Some("i1 false")),
            Intrinsic::Memmove => ("llvm.memmove", COPY, Some("i1 false")),
            Intrinsic::Memset => ("llvm.memset", &COPY[1..], Some("i1 false")),
            Intrinsic::VaStart => ("llvm.va_start", &COPY[..1], None),
            Intrinsic::FrameAddress => ("llvm.frameaddress", &COPY[..1], Some("i32 0")),
            Intrinsic::ReturnAddress => ("llvm.returnaddress", &[][..], Some("i32 0")),
            Intrinsic::Trap => ("llvm.trap", &[][..], None),
            Intrinsic::Count { of, atomic } => {
                (of.spelling(), &[][..], Some(if atomic { "i1 true" } else { "i1 false" }))
            }
            Intrinsic::Atomic(op) => return self.atomic(op, args, ty),
        };
        self.helper_call(ty, stem, overloads, args, extra);
    }

    fn atomic(&mut self, op: AtomicOp, args: &[Value], ty: Type) {
        let names = self.names;
        let all = list(args.iter().map(|&arg| names.typed(arg)));
        let accessed = args.get(1).map_or(ty, |&value| self.func.ty(value));
        let align = accessed.member(0).map_or(1, Scalar::bytes);
        let mut out = &mut self.printer.out;
        match op {
            AtomicOp::Load => put!(out, "load atomic {ty}, {all}"),
            AtomicOp::Store => {
                put!(out, "store atomic {}", list(args.iter().rev().map(|&arg| names.typed(arg))));
            }
            AtomicOp::Exchange => put!(out, "atomicrmw xchg {all}"),
            AtomicOp::Modify(op) => put!(out, "atomicrmw {} {all}", op.spelling()),
            AtomicOp::CompareExchange => put!(out, "cmpxchg {all} seq_cst"),
            AtomicOp::Fence => return out.push_str("fence seq_cst"),
        }
        put!(out, " seq_cst, align {align}");
    }

    fn call(&mut self, call: &Call) {
        let (names, func, signature) = (self.names, self.func, &*call.signature);
        let mut out = &mut self.printer.out;
        put!(out, "call {}{}", result_extension(signature.result.passing), signature.result.ty);
        if let Some(named) = signature.variadic_after {
            out.push_str(" (");
            signature.params.iter().take(named).for_each(|param| put!(out, "{}, ", param.ty));
            out.push_str("...)");
        }
        let args = call.args().iter().enumerate().map(|(index, &arg)| {
            let how = signature.params.get(index).map_or_default(|param| param.passing);
            let nonnull = if call.is_nonnull(index) { " nonnull" } else { "" };
            fmt::from_fn(move |f| {
                write!(f, "{}{}{nonnull} {}", func.ty(arg), passing(how), names.value(arg))
            })
        });
        put!(out, " {}({})", names.value(call.callee()), list(args));
    }
}

fn flag_words(flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        let mut present = FLAGS.iter().filter(|(flag, _)| flags.contains(*flag));
        present.try_for_each(|(_, word)| write!(f, " {word}"))
    })
}

fn volatility(volatile: bool) -> &'static str {
    if volatile { " volatile" } else { "" }
}

/// Some type of this many bytes.
fn sized(bytes: u64) -> impl Display {
    fmt::from_fn(move |f| match bytes {
        1 | 2 | 4 | 8 => write!(f, "i{}", bytes * 8),
        _ => write!(f, "[{bytes} x i8]"),
    })
}

fn high_product_definition(name: &str, signed: bool, ty: Type) -> String {
    let (extend, bits) = (if signed { "sext" } else { "zext" }, ty.bits());
    let lane = Scalar::int(2 * bits).unwrap_or(Scalar::I128);
    let wide = ty.with_lane(lane);
    let count = if ty.is_vector() { format!("splat ({lane} {bits})") } else { bits.to_string() };
    format!(
        "define internal {ty} {name}({ty} %a, {ty} %b) alwaysinline nounwind speculatable \
         willreturn memory(none) {{
  %x = {extend} {ty} %a to {wide}
  %y = {extend} {ty} %b to {wide}
  %product = mul {wide} %x, %y
  %high = lshr {wide} %product, {count}
  %result = trunc {wide} %high to {ty}
  ret {ty} %result
}}"
    )
}
