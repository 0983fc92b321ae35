//! Each kind of broken function is noticed, whether a text or an edit makes it.

use jib_ir::{Flags, Function, Op, Type, text, verify};

use crate::{function, read};

const DIAMOND: &str = "%c = icmp eq i32 %x, 0
  br i1 %c, label %left, label %join
left:
  %y = add i32 %x, 1
  br label %join
join:
  %z = phi i32 [ %y, %left ], [ 0, %entry ]
  ret i32 %z";

#[test]
fn a_text_must_verify() {
    let cases = [
        (DIAMOND.replace("ret i32 %z", "ret i32 %y"), "not defined on every path"),
        (DIAMOND.replace("[ 0, %entry ]", "[ %y, %entry ]"), "not defined on every path"),
        ("%a = add i32 %b, 1\n%b = add i32 %x, 1\nret i32 %a".into(), "not defined on every path"),
        ("br label %entry".into(), "entry block"),
        ("ret ptr %p".into(), "types"),
        ("call void @jib.check.add(i1 true, i1 false)\nret i32 0".into(), "types"),
        ("call void @llvm.va_start(ptr %p)\nret i32 0".into(), "variadic"),
        ("call void %p(i32 byval(i64) %x)\nret i32 0".into(), "only pointer parameters"),
        ("%y = call signext {i8, i8} %p()\nret i32 0".into(), "only integers"),
        ("%y = call i32 %p(ptr sret(i64) %p)\nret i32 %y".into(), "no other result"),
        (
            "switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ]\na:\nret i32 0".into(),
            "twice",
        ),
    ];
    for (body, rule) in cases {
        let error = text::read(&function(&body)).err().unwrap().to_string();
        assert!(error.contains(rule), "{body}\n{error}");
    }
}

#[test]
fn an_edit_must_leave_a_whole_function() {
    let module = read(&function(DIAMOND));
    let whole = module.functions().next().unwrap();
    let [test, _, sum, jump, phi, ret] = whole.all_insts().collect::<Vec<_>>()[..] else {
        panic!()
    };
    let breaks = |rule: &str, edit: &dyn Fn(&mut Function)| {
        let mut func = whole.clone();
        edit(&mut func);
        let error = verify(&func).unwrap_err();
        assert!(error.message.contains(rule), "{error}");
    };
    assert_eq!(verify(whole), Ok(()));
    breaks("must end in a terminator", &|func| func.remove_terminator(func.block_of(ret)));
    breaks("phis must come first", &|func| func.move_before(sum, phi));
    breaks("types", &|func| func.set_operand(sum, 0, test.value()));
    breaks("flag", &|func| func.set_flags(sum, Flags::EXACT));
    breaks("entry block", &|func| {
        func.insert_before(
            jump,
            Op::Alloca { size: 4, align: 4, local: None },
            Type::PTR,
            func.loc(jump),
        );
    });
}
