//! `math.h`, by way of the host's, so that results match compiled code to the last bit.

use super::{Arguments, Interpreter, Served};

/// The function of this name, on floats of one type.
macro_rules! evaluate {
    ($float:ty, $name:expr, $x:expr, $y:expr) => {{
        let (x, y) = ($x as $float, $y as $float);
        let result: Option<$float> = match $name {
            "sqrt" => Some(x.sqrt()),
            "cbrt" => Some(x.cbrt()),
            "fabs" => Some(x.abs()),
            "floor" => Some(x.floor()),
            "ceil" => Some(x.ceil()),
            "trunc" => Some(x.trunc()),
            "round" | "lround" | "llround" => Some(x.round()),
            "rint" | "nearbyint" | "lrint" | "llrint" => Some(x.round_ties_even()),
            "exp" => Some(x.exp()),
            "exp2" => Some(x.exp2()),
            "log" => Some(x.ln()),
            "log2" => Some(x.log2()),
            "log10" => Some(x.log10()),
            "sin" => Some(x.sin()),
            "cos" => Some(x.cos()),
            "tan" => Some(x.tan()),
            "asin" => Some(x.asin()),
            "acos" => Some(x.acos()),
            "atan" => Some(x.atan()),
            "sinh" => Some(x.sinh()),
            "cosh" => Some(x.cosh()),
            "tanh" => Some(x.tanh()),
            "pow" => Some(x.powf(y)),
            "atan2" => Some(x.atan2(y)),
            "hypot" => Some(x.hypot(y)),
            "fmod" => Some(x % y),
            "fmin" => Some(x.min(y)),
            "fmax" => Some(x.max(y)),
            "copysign" => Some(x.copysign(y)),
            "ldexp" | "scalbn" => Some(x * (y / 2.0).floor().exp2() * (y / 2.0).ceil().exp2()),
            _ => None,
        };
        result.map(|result| (f64::from(result), u64::from(result.to_bits())))
    }};
}

impl Interpreter<'_> {
    pub(super) fn math(&mut self, args: &Arguments) -> Served {
        let params = &args.signature.params;
        if !params.first().is_some_and(|param| param.ty.is_float()) {
            return Ok(None);
        }
        let number = |index: usize| {
            let bits = args.data.get(index).copied().flatten();
            bits.map_or(0.0, |b| {
                if params[index].ty.is_float() { b.float() } else { b.signed() as f64 }
            })
        };
        let result = match args.name.strip_suffix('f') {
            Some(name) => evaluate!(f32, name, number(0), number(1)),
            None => evaluate!(f64, args.name, number(0), number(1)),
        };
        let is_integer = args.signature.result.ty.is_int();
        Ok(result.map(|(value, bits)| if is_integer { value as i64 as u64 } else { bits }))
    }
}
