//! Random function signatures, as a file of callers and a file of callees.
//!
//! Each side sets every scalar that it sends and compares every scalar that it receives, so the
//! program prints nothing unless the two compilers disagree.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [(&str, u32); 8] = [
    ("signed char", 8),
    ("unsigned char", 8),
    ("short", 16),
    ("unsigned short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 64),
    ("unsigned long", 64),
];

/// The types that the default promotions leave alone, and that `va_arg` can therefore name.
const PROMOTED: [&str; 6] = ["int", "long", "double", "double", "void *", "__int128"];

const PRELUDE: &str = r#"#include <stdarg.h>
int printf(const char *, ...);
#define EXPECT(place, value) \
    if ((place) != (value)) printf("%s: %s is wrong\n", __func__, #place)
"#;

/// A C type, with the scalars in a value of it.
#[derive(Clone)]
struct Type {
    spelling: String,
    leaves: Vec<Leaf>,
}

#[derive(Clone)]
struct Leaf {
    /// What follows a variable's name to reach the scalar.
    path: String,
    spelling: &'static str,
    /// For a bit-field.
    width: Option<u32>,
}

impl Type {
    fn scalar(spelling: &'static str) -> Self {
        Self {
            spelling: spelling.into(),
            leaves: vec![Leaf { path: String::new(), spelling, width: None }],
        }
    }

    fn leaves_under(&self, prefix: &str) -> impl Iterator<Item = Leaf> {
        self.leaves
            .iter()
            .map(move |leaf| Leaf { path: format!("{prefix}{}", leaf.path), ..leaf.clone() })
    }
}

/// The two sources of one program.
pub struct Program {
    pub caller: String,
    pub callee: String,
}

pub fn program(seed: u64, functions: usize) -> Program {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), header: PRELUDE.into(), records: Vec::new() };
    (0..functions).for_each(|_| generator.add_record());
    let (mut caller, mut callee, mut main) = (String::new(), String::new(), String::new());
    for index in 0..functions {
        generator.add_function(&format!("f{index}"), &mut caller, &mut callee);
        writeln!(main, "    call_f{index}();").unwrap();
    }
    let header = generator.header;
    let main = format!("int main(void) {{\n{main}    printf(\"done\\n\");\n}}\n");
    Program { caller: format!("{header}{caller}{main}"), callee: format!("{header}{callee}") }
}

struct Generator {
    rng: Rng,
    header: String,
    records: Vec<Type>,
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn scalar(&mut self) -> Type {
        Type::scalar(match self.rng.u32(..16) {
            0..3 => "float",
            3..6 => "double",
            6 => "void *",
            7 => "_Bool",
            8 => "__int128",
            _ => self.rng.choice(INTEGERS).unwrap().0,
        })
    }

    fn record(&mut self) -> Option<Type> {
        self.rng.choice(&self.records).cloned()
    }

    /// Most records are small, since those have the intricate rules.
    fn add_record(&mut self) {
        let is_union = self.one_in(6);
        let uniform = self.one_in(3).then(|| self.rng.choice(["float", "double"]).unwrap());
        let (mut members, mut leaves) = (String::new(), Vec::new());
        let count =
            if self.one_in(25) { 0 } else { self.rng.usize(1..=3) + usize::from(self.one_in(4)) };
        let active = self.rng.usize(..count.max(1));
        for index in 0..count {
            let member = self.member(&format!("m{index}"), uniform, &mut members);
            if !is_union || index == active {
                leaves.extend(member);
            }
        }
        let attribute = match self.rng.u32(..20) {
            0 | 1 => " __attribute__((packed))",
            2 => " __attribute__((aligned(16)))",
            _ => "",
        };
        let spelling =
            format!("{} r{}", if is_union { "union" } else { "struct" }, self.records.len());
        writeln!(self.header, "{spelling} {{{members} }}{attribute};").unwrap();
        self.records.push(Type { spelling, leaves });
    }

    fn member(
        &mut self,
        name: &str,
        uniform: Option<&'static str>,
        text: &mut String,
    ) -> Vec<Leaf> {
        if uniform.is_none() && self.one_in(6) {
            let (spelling, bits) = self.rng.choice(INTEGERS).unwrap();
            if self.one_in(4) {
                write!(text, " {spelling} : {};", self.rng.u32(..2) * self.rng.u32(1..=bits))
                    .unwrap();
            }
            let width = self.rng.u32(1..=bits);
            write!(text, " {spelling} {name} : {width};").unwrap();
            return vec![Leaf { path: format!(".{name}"), spelling, width: Some(width) }];
        }
        if self.one_in(20) {
            write!(text, " struct {{}} empty_{name}[2];").unwrap();
        }
        let nested = self.record().filter(|record| record.leaves.len() < 4 && self.one_in(6));
        let ty = nested.or(uniform.map(Type::scalar)).unwrap_or_else(|| self.scalar());
        let alignment = if self.one_in(30) { " __attribute__((aligned(16)))" } else { "" };
        if !self.one_in(5) {
            write!(text, " {} {name}{alignment};", ty.spelling).unwrap();
            return ty.leaves_under(&format!(".{name}")).collect();
        }
        let length = self.rng.usize(1..=3);
        write!(text, " {} {name}[{length}];", ty.spelling).unwrap();
        let element = |index| ty.leaves_under(&format!(".{name}[{index}]")).collect::<Vec<_>>();
        (0..length).flat_map(element).collect()
    }

    fn argument_type(&mut self, is_named: bool) -> Type {
        match self.record().filter(|_| self.rng.bool()) {
            Some(record) => record,
            None if is_named => self.scalar(),
            None => Type::scalar(self.rng.choice(PROMOTED).unwrap()),
        }
    }

    fn constant(&mut self, leaf: &Leaf) -> String {
        let bits = self.rng.u64(..);
        match (leaf.spelling, leaf.width) {
            (spelling, Some(width)) if spelling.starts_with("unsigned") => {
                format!("{}ul", bits >> (64 - width))
            }
            (_, Some(width)) => format!("(long){}ul", (bits as i64 >> (64 - width)) as u64),
            ("float" | "double", _) => format!("{}.25", bits % 100_000),
            ("_Bool", _) => format!("{}", bits % 2),
            ("__int128", _) => format!("((__int128){} << 64 | {bits}ul)", self.rng.u32(..)),
            (spelling, _) => format!("({spelling}){bits}ul"),
        }
    }

    /// The code that gives the variable `name` a random value, and the code that expects it.
    fn transfer(&mut self, name: &str, ty: &Type) -> (String, String) {
        let (mut send, mut receive) = (format!("    {} {name};\n", ty.spelling), String::new());
        for leaf in ty.leaves_under(name) {
            let value = self.constant(&leaf);
            writeln!(send, "    {} = {value};", leaf.path).unwrap();
            writeln!(receive, "    EXPECT({}, {value});", leaf.path).unwrap();
        }
        (send, receive)
    }

    fn add_function(&mut self, name: &str, caller: &mut String, callee: &mut String) {
        let count = self.rng.usize(1..=14);
        let named = if self.one_in(3) { self.rng.usize(1..=count) } else { usize::MAX };
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        let (mut sends, mut receives) = (String::new(), String::new());
        for index in 0..count {
            let (variable, ty) = (format!("a{index}"), self.argument_type(index + 1 < named));
            let (send, receive) = self.transfer(&variable, &ty);
            let spelling = ty.spelling;
            if index < named {
                parameters.push(format!("{spelling} {variable}"));
            } else {
                writeln!(receives, "    {spelling} {variable} = va_arg(list, {spelling});")
                    .unwrap();
            }
            if index + 1 == named {
                parameters.push("...".into());
                writeln!(receives, "    va_list list;\n    va_start(list, {variable});").unwrap();
            }
            sends += &send;
            receives += &receive;
            arguments.push(variable);
        }
        let result = self.argument_type(true);
        let (send, receive) = self.transfer("result", &result);
        let prototype = format!("{} {name}({})", result.spelling, parameters.join(", "));
        writeln!(self.header, "{prototype};").unwrap();
        writeln!(callee, "{prototype} {{\n{receives}{send}    return result;\n}}").unwrap();

        let target = if self.one_in(4) {
            format!("(typeof({name}) *volatile){{{name}}}")
        } else {
            name.into()
        };
        let call = format!("    {} result = {target}({});", result.spelling, arguments.join(", "));
        writeln!(caller, "static void call_{name}(void) {{\n{sends}{call}\n{receive}}}").unwrap();
    }
}
