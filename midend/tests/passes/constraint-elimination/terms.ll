; Each flag makes an exact term, and facts cross widening and narrowing.
; expect: true true true true true true true keep
; input: 3, 9
define void @f(i32 %a, i32 %b) {
entry:
  %less = icmp samesign ult i32 %a, %b
  br i1 %less, label %then, label %exit
then:
  %signed = icmp slt i32 %a, %b
  call void @use(i1 %signed)
  %gap = sub nsw i32 %b, %a
  %is.positive = icmp sgt i32 %gap, 0
  call void @use(i1 %is.positive)
  %a4 = shl nsw i32 %a, 2
  %b4 = mul nsw i32 %b, 4
  %last = or disjoint i32 %a4, 3
  %fits = icmp slt i32 %last, %b4
  call void @use(i1 %fits)
  %a.wide = sext i32 %a to i64
  %b.wide = zext nneg i32 %b to i64
  %wide = icmp slt i64 %a.wide, %b.wide
  call void @use(i1 %wide)
  %a.short = trunc nuw i32 %a to i16
  %b.short = trunc nuw i32 %b to i16
  %short = icmp ult i16 %a.short, %b.short
  call void @use(i1 %short)
  %a.huge = zext i32 %a to i128
  %b.huge = zext i32 %b to i128
  %huge = icmp ult i128 %a.huge, %b.huge
  call void @use(i1 %huge)
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  %is.before = icmp eq i8 %order, -1
  call void @use(i1 %is.before)
  %a.cut = trunc i32 %a to i16
  %b.cut = trunc i32 %b to i16
  %cut = icmp ult i16 %a.cut, %b.cut
  call void @use(i1 %cut)
  br label %exit
exit:
  ret void
}

declare void @use(i1)
