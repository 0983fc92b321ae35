//! Takes a value apart into a polynomial, and says which of its readings that is.

use jib_ir::{BinOp, CastOp, Flags, Inst, Op, Type, Value};

use super::{Atom, Evolution, Poly, is_counter_type, limits};

/// How many operations deep a value is taken apart.
const MAX_DEPTH: u32 = 24;

/// A value as a polynomial.
#[derive(Clone, Debug)]
pub struct Form {
    /// Equals the value modulo its width, wherever that is not poison.
    pub poly: Poly,
    /// All of this holds only where none of these is negative.
    pub needs: Vec<Poly>,
    /// Whether the polynomial is the signed reading.
    signed: bool,
    /// Whether the polynomial is the unsigned reading.
    unsigned: bool,
}

impl Evolution<'_> {
    /// An integer of up to 64 bits or a pointer, as a polynomial; at worst its own atom.
    pub fn form(&mut self, value: Value) -> Form {
        if let Some(known) = self.forms.get(&value) {
            return known.clone();
        }
        self.depth += 1;
        let parts = (self.depth <= MAX_DEPTH).then(|| self.take_apart(value)).flatten();
        self.depth -= 1;
        // An atom is exact and needs nothing, so it serves better than a narrow sum that may wrap.
        let is_useful = |form: &Form| {
            form.poly.is_manageable()
                && (form.signed && form.needs.is_empty()
                    || self.func.ty(value).bits() == 64 && form.needs.is_empty()
                    || !self.is_fixed(value))
        };
        let mut form = parts.filter(is_useful).unwrap_or_else(|| Form {
            poly: Atom::Value(value).into(),
            needs: Vec::new(),
            signed: true,
            unsigned: false,
        });
        // Addresses that are 2^64 apart are the same, and must not look far from each other.
        if !form.signed && !form.unsigned {
            form.poly = form.poly.wrapped();
        }
        if form.signed != form.unsigned {
            let (low, high) = self.bounds(&form.poly);
            let fits_both =
                low >= 0 && (form.signed || high <= limits(self.func.ty(value), true).1);
            (form.signed, form.unsigned) = (form.signed || fits_both, form.unsigned || fits_both);
        }
        self.forms.insert(value, form.clone());
        form
    }

    /// Takes a value that has no form yet to equal another, for a caller that will make it so.
    pub fn equate(&mut self, value: Value, other: Value) {
        let form = self.form(other);
        self.forms.insert(value, form);
    }

    /// A value's signed or unsigned reading.
    pub fn reading(&mut self, value: Value, signed: bool) -> Form {
        let mut form = self.form(value);
        if let Some(constant) = self.func.as_int(value).filter(|_| !signed) {
            form.poly = (constant.unsigned() as i128).into();
            (form.signed, form.unsigned) = (constant.signed() >= 0, true);
        }
        let needs = form.needs_for_reading(&form.poly, self.func.ty(value), signed);
        form.needs.extend(needs.into_iter().filter(|need| self.bounds(need).0 < 0));
        (form.signed, form.unsigned) = (form.signed || signed, form.unsigned || !signed);
        form
    }

    fn take_apart(&mut self, value: Value) -> Option<Form> {
        let func = self.func;
        if !is_counter_type(func.ty(value)) {
            return None;
        }
        if let Some(constant) = func.as_int(value) {
            return Some(Form::constant(constant.signed()));
        }
        let flags = func.flags(value);
        match *func.as_op(value)? {
            Op::Binary(BinOp::Mul, [a, b]) => {
                // A product of data is best bounded as a whole.
                let (a, b) = (self.form(a), self.form(b));
                let is_data = self.data_in(&a.poly).is_some() && self.data_in(&b.poly).is_some();
                a.times(b, flags).filter(|_| !is_data)
            }
            Op::Binary(BinOp::Shl, [a, count]) => {
                let count = func.as_int(count)?.unsigned();
                let factor = (count + 1 < func.ty(a).bits().into()).then(|| 1 << count)?;
                self.form(a).times(Form::constant(factor), flags)
            }
            Op::Binary(BinOp::Xor, [a, ones]) if func.as_int(ones)?.is_all_ones() => {
                Some(Form::constant(-1).plus(self.form(a).negated(), Flags::NSW))
            }
            Op::Binary(..) | Op::PtrAdd { .. } => {
                let (base, increment, flags) =
                    self.as_sum(value, func.as_op(value)?.operands()[0])?;
                Some(self.form(base).plus(increment, flags))
            }
            Op::Cast(op, from) if is_counter_type(func.ty(from)) => {
                self.cast(op, flags, from, value)
            }
            Op::Phi(_) => self.induction(func.as_inst(value)?),
            _ => None,
        }
    }

    /// A sum, a difference or an address as one of its operands plus a form, with its flags.
    fn as_sum(&mut self, sum: Value, base: Value) -> Option<(Value, Form, Flags)> {
        let (flags, exact) = (self.func.flags(sum), Flags::NSW | Flags::NUW);
        let other = |[a, b]: [Value; 2]| if a == base { b } else { a };
        let (increment, flags) = match *self.func.as_op(sum)? {
            Op::Binary(BinOp::Add, args) => (self.form(other(args)), flags),
            Op::Binary(BinOp::Or, args) if flags.contains(Flags::DISJOINT) => {
                (self.form(other(args)), exact)
            }
            Op::Binary(BinOp::Sub, [a, b]) if a == base => (self.form(b).negated(), flags),
            Op::PtrAdd { args: [a, index], scale, .. } if a == base => {
                let flags = if flags.contains(Flags::INBOUNDS) { exact } else { Flags::empty() };
                let mut offset = self.form(index).times(Form::constant(scale.into()), flags)?;
                // An address that stays in its object takes a signed offset without wrapping.
                offset.unsigned = offset.signed;
                (offset, flags)
            }
            _ => return None,
        };
        Some((base, increment, flags))
    }

    fn cast(&mut self, op: CastOp, flags: Flags, from: Value, value: Value) -> Option<Form> {
        match op {
            CastOp::SExt | CastOp::ZExt => {
                let non_negative = flags.contains(Flags::NNEG);
                let signed = op == CastOp::SExt || non_negative && !self.form(from).unsigned;
                let narrow = self.reading(from, signed);
                // Conditions on data cannot be tested ahead.
                let is_testable = narrow.needs.is_empty()
                    || self.func.ty(from).bits() >= 32 && self.data_in(&narrow.poly).is_none();
                let unsigned = op == CastOp::ZExt || narrow.signed && narrow.unsigned;
                is_testable.then_some(Form { signed: true, unsigned, ..narrow })
            }
            CastOp::Trunc => {
                let wide = self.form(from);
                let signed = wide.signed && flags.contains(Flags::NSW);
                Some(Form { signed, unsigned: wide.unsigned && flags.contains(Flags::NUW), ..wide })
            }
            // The way back stays opaque: an address made from an integer may lie in any object, so it
            // must not be rebuilt on a pointer that the integer came from.
            CastOp::PtrToInt => {
                (self.func.ty(from).bits() == self.func.ty(value).bits()).then(|| self.form(from))
            }
            _ => None,
        }
    }

    /// A header phi to which each round adds the same amount.
    fn induction(&mut self, phi: Inst) -> Option<Form> {
        let (func, cycles) = (self.func, &self.kernels.cycles);
        let cycle = cycles.headed_by(func.block_of(phi))?;
        let lp = self.kernels.get(cycle).filter(|_| cycles.encloses(self.scope.cycle, cycle))?;
        let (mut step, mut cursor) = (Form::constant(0), func.phi_input(phi, lp.back_edge));
        while cursor != phi.value() {
            let &[a, b] = func.as_op(cursor).filter(|op| op.is_pure())?.operands() else {
                return None;
            };
            let is_steady = |v: Value| cycles.is_invariant(func, cycle, v) || self.is_fixed(v);
            let base = match (is_steady(a), is_steady(b)) {
                (false, true) => a,
                (true, false) => b,
                _ => return None,
            };
            let (base, increment, flags) = self.as_sum(cursor, base)?;
            (step, cursor) = (step.plus(increment, flags), base);
        }
        step.poly = step.poly.times(&Atom::Round(cycle).into())?;
        Some(self.form(func.phi_input(phi, lp.entry_edge())).plus(step, Flags::NSW | Flags::NUW))
    }
}

impl Form {
    fn constant(value: i128) -> Self {
        Self { poly: value.into(), needs: Vec::new(), signed: true, unsigned: value >= 0 }
    }

    /// What to add in order to subtract this.
    fn negated(self) -> Self {
        Self { poly: -self.poly, ..self }
    }

    fn plus(self, other: Self, flags: Flags) -> Self {
        let sum = self.poly.clone() + &other.poly;
        self.combined(other, sum, flags)
    }

    fn times(self, other: Self, flags: Flags) -> Option<Self> {
        let product = self.poly.times(&other.poly)?;
        Some(self.combined(other, product, flags))
    }

    fn combined(mut self, other: Self, poly: Poly, flags: Flags) -> Self {
        for need in other.needs {
            if !self.needs.contains(&need) {
                self.needs.push(need);
            }
        }
        Self {
            poly,
            needs: self.needs,
            signed: self.signed && other.signed && flags.contains(Flags::NSW),
            unsigned: self.unsigned && other.unsigned && flags.contains(Flags::NUW),
        }
    }

    /// What must not be negative for `sample`, a value of this form, to be one of its readings.
    pub(super) fn needs_for_reading(&self, sample: &Poly, ty: Type, signed: bool) -> Vec<Poly> {
        let (low, high) = limits(ty, signed);
        let (above_low, below_high) = (sample.clone() - low, -sample.clone() + high);
        match (signed, self.signed, self.unsigned) {
            (true, true, _) | (false, _, true) => Vec::new(),
            (false, true, _) => vec![above_low],
            (true, _, true) => vec![below_high],
            _ => vec![above_low, below_high],
        }
    }
}
