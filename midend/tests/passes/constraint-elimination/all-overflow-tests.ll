; expect: false false false false false false keep
define void @f(i32 %a, i32 %b, i32 %n) {
entry:
  %first = icmp ult i32 %a, %b
  %second = icmp ult i32 %b, 40000
  %both = and i1 %first, %second
  br i1 %both, label %then, label %exit
then:
  %rest = sub i32 %b, %a
  %p0 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %rest)
  %o0 = extractvalue { i32, i1 } %p0, 1
  call void @use(i1 %o0)
  %p1 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %rest)
  %o1 = extractvalue { i32, i1 } %p1, 1
  call void @use(i1 %o1)
  %p2 = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %a, i32 %b)
  %o2 = extractvalue { i32, i1 } %p2, 1
  call void @use(i1 %o2)
  %p3 = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %b, i32 %a)
  %o3 = extractvalue { i32, i1 } %p3, 1
  call void @use(i1 %o3)
  %p4 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %o4 = extractvalue { i32, i1 } %p4, 1
  call void @use(i1 %o4)
  %p5 = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  %o5 = extractvalue { i32, i1 } %p5, 1
  call void @use(i1 %o5)
  %p6 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %n)
  %o6 = extractvalue { i32, i1 } %p6, 1
  call void @use(i1 %o6)
  br label %exit
exit:
  ret void
}

declare void @use(i1)
