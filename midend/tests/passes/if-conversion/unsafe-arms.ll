; An index check, a load and a store are made harmless on the other way. A division keeps its branch.
; threshold: if-conversion-miss-cost=400
; expect: condbr<=1
; check: select i1 %a, i32 %x, i32 0
; check: select i1 %b, ptr %p
; check: select i1 %c, ptr %p
; check: br i1 %d
define i32 @f(i1 %a, i1 %b, i1 %c, i1 %d, ptr %p, i32 %x) {
entry:
  br i1 %a, label %index, label %second
index:
  call void @jib.check.index(i32 %x, i32 4)
  br label %second
second:
  br i1 %b, label %read, label %third
read:
  %loaded = load i32, ptr %p
  br label %third
third:
  %v = phi i32 [ 0, %second ], [ %loaded, %read ]
  br i1 %c, label %write, label %fourth
write:
  store i32 %x, ptr %p
  br label %fourth
fourth:
  br i1 %d, label %divide, label %out
divide:
  %quotient = udiv i32 %v, %x
  br label %out
out:
  %r = phi i32 [ %v, %fourth ], [ %quotient, %divide ]
  ret i32 %r
}
