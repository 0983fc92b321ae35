//! Reading and printing.

use jib_ir::text::{self, Style};
use jib_ir::{Edge, Op};

use crate::{function, read};

const TOUR: &str = r#"
%pair = type { i8, i64 }
@greeting = internal constant [4 x i8] c"hi\0A\00"
@table = global [2 x ptr] [ptr @f, ptr getelementptr (i8, ptr @greeting, i64 1)]
@"odd name" = thread_local global double 0x7FF8000000000000
@other = alias i32 (i32, ptr), ptr @f
declare i32 @printf(ptr, ...)
define i32 @f(i32 %x, ptr %p) !prof !0 {
entry:
  %slot = alloca %pair
  %field = getelementptr inbounds %pair, ptr %slot, i64 0, i32 1
  %wide = sext i32 %x to i64
  store volatile i64 %wide, ptr %field
  call void @jib.check.index(i64 %wide, i64 4)
  call void @jib.check.mul(i32 %x, i32 3)
  %one = insertelement <4 x i32> poison, i32 %x, i64 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %all)
  %old = atomicrmw add ptr %p, i32 1 seq_cst
  switch i32 %x, label %rest [ i32 1, label %join  i32 -2, label %join ], !prof !1
rest:
  %real = sitofp i32 %sum to double
  %count = call i32 (ptr, ...) @printf(ptr @greeting, double %real)
  br label %join
join:
  %result = phi i32 [ %count, %rest ], [ %old, %entry ], [ %old, %entry ]
  ret i32 %result
}
!0 = !{!"function_entry_count", i64 12}
!1 = !{!"branch_weights", i32 7, i32 0, i32 5}
"#;

#[test]
fn both_styles_read_back_as_the_same_module() {
    let module = read(TOUR);
    let brief = text::print(&module, Style::Brief);
    for style in [Style::Brief, Style::Llvm] {
        let printed = text::print(&module, style);
        let again = read(&printed);
        assert_eq!(text::print(&again, style), printed);
        assert_eq!(text::print(&again, Style::Brief), brief);

        let func = again.body(again.symbols.find("f").unwrap()).unwrap();
        let checks = func.insts(func.entry()).filter(|&it| matches!(func.op(it), Op::Check(..)));
        let weights = [0, 1, 2].map(|index| func.weight(Edge::new(func.entry(), index)));
        assert_eq!((checks.count(), func.entry_count), (2, Some(12)));
        assert_eq!(weights, [Some(7), Some(0), Some(5)]);
    }
}

#[test]
fn promises_that_the_ir_has_no_place_for_are_dropped() {
    let annotated = r#"
source_filename = "a.c"
target triple = "x86_64-pc-linux-gnu"
define dso_local noundef range(i32 0, 9) i32 @f(i32 noundef %x, ptr captures(none) %p) local_unnamed_addr #0 !dbg !3 {
entry:
    #dbg_value(i32 %x, !3, !DIExpression(), !3)
  tail call void @llvm.lifetime.start.p0(ptr %p)
  %y = load i32, ptr %p, align 4, !tbaa !1, !range !{i32 0, i32 9}
  ret i32 %y, !dbg !3
}
attributes #0 = { nounwind uwtable "frame-pointer"="all" }
!llvm.ident = !{!1}
!1 = !{!"int"}
!3 = distinct !DISubprogram(name: "f", line: 1)
"#;
    let plain = function("%y = load i32, ptr %p\nret i32 %y");
    let [annotated, plain] = [annotated, &plain].map(|it| text::print(&read(it), Style::Brief));
    assert_eq!(annotated, plain);
}

#[test]
fn an_error_says_where_and_what() {
    let cases = [
        ("ret i32 %y", "3:9: ", "%y"),
        ("%y = add i32 %x, 1\n%y = add i32 %x, 2\nret i32 %y", "4:1: ", "twice"),
        ("br label %nowhere", "3:10: ", "%nowhere"),
        ("%y = frem double 1.0, 2.0\nret i32 0", "3:6: ", "`frem`"),
        ("%y = load x86_fp80, ptr %p\nret i32 0", "3:11: ", "`x86_fp80`"),
        ("call void asm \"nop\", \"\"()\nret i32 0", "3:11: ", "inline assembly"),
        ("%y = alloca i8, align 536870912\nret i32 0", "3:23: ", "up to 2^28"),
        ("%y = call i32 @absent()\nret i32 %y", "3:15: ", "@absent"),
    ];
    for (body, position, words) in cases {
        let error = text::read(&function(body)).err().unwrap().to_string();
        assert!(error.starts_with(position) && error.contains(words), "{body}\n{error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let source =
        format!("@a = global {}i8{} zeroinitializer", "[1 x ".repeat(9999), "]".repeat(9999));
    assert!(text::read(&source).err().unwrap().message.contains("nests more than"));
}

/// Groups that each named the next one twice would take exponential time.
#[test]
fn a_group_of_attributes_names_no_other() {
    let source = "declare void @f() #0\nattributes #0 = { #1 #1 }\nattributes #1 = { cold }";
    assert_eq!(text::read(source).err().unwrap().to_string(), "2:19: expected `}`, found `#1`");
}

#[test]
fn a_text_that_lacks_any_one_word_is_refused_or_still_reads_back() {
    let words: Vec<&str> = TOUR.split_inclusive([' ', '\n']).collect();
    let mut refused = 0;
    for gap in 0..words.len() {
        match text::read(&[&words[..gap], &words[gap + 1..]].concat().concat()) {
            Ok(module) => drop(read(&text::print(&module, Style::Llvm))),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > words.len() / 2);
}
