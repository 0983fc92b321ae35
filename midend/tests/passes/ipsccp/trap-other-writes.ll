; A part of a value, a run that ends inside one, an escaped address and a copy may leave anything.
; A run of whole values only adds one more.
; expect: keep keep keep keep true keep
@part = internal global i32 1
@cut = internal global [2 x i32] [i32 1, i32 1]
@escaped = internal global i32 1
@copied = internal global i32 1
@filled = internal global [2 x i32] [i32 1, i32 1]

define void @f(i32 %n) {
entry:
  %high = getelementptr inbounds i8, ptr @part, i64 1
  store i8 1, ptr %high
  %a = load i32, ptr @part
  %a.small = icmp ult i32 %a, 2
  call void @use(i1 %a.small)
  call void @llvm.memset.p0.i64(ptr @cut, i8 -1, i64 5, i1 false)
  %second = getelementptr inbounds i32, ptr @cut, i64 1
  %b = load i32, ptr %second
  %b.small = icmp slt i32 %b, 2
  call void @use(i1 %b.small)
  call void @keep(ptr @escaped)
  %c = load i32, ptr @escaped
  %c.small = icmp ult i32 %c, 2
  call void @use(i1 %c.small)
  call void @llvm.memcpy.p0.p0.i64(ptr @copied, ptr @part, i64 4, i1 false)
  %d = load i32, ptr @copied
  %d.small = icmp ult i32 %d, 2
  call void @use(i1 %d.small)
  call void @llvm.memset.p0.i64(ptr @filled, i8 -1, i64 8, i1 false)
  %e = load i32, ptr @filled
  %e.small = icmp slt i32 %e, 2
  call void @use(i1 %e.small)
  %e.positive = icmp sgt i32 %e, 0
  call void @use(i1 %e.positive)
  ret void
}

declare void @use(i1)

declare void @keep(ptr)
