; Each member of the elements has its own range, and a table bounds what is read from it.
; expect: true keep keep true keep
@items = internal global [8 x { i32, i32 }] zeroinitializer
@table = constant [4 x i8] c"\01\09\03\07"

define void @f(i32 %n, i64 %i, i64 %j) {
entry:
  %at = and i64 %i, 7
  %from = and i64 %j, 7
  %kind = and i32 %n, 3
  %kind.at = getelementptr inbounds { i32, i32 }, ptr @items, i64 %at, i32 0
  store i32 %kind, ptr %kind.at
  %size.at = getelementptr inbounds { i32, i32 }, ptr @items, i64 %at, i32 1
  store i32 %n, ptr %size.at
  %kind.from = getelementptr inbounds { i32, i32 }, ptr @items, i64 %from, i32 0
  %a = load i32, ptr %kind.from
  %a.small = icmp ult i32 %a, 4
  call void @use(i1 %a.small)
  %a.smaller = icmp ult i32 %a, 3
  call void @use(i1 %a.smaller)
  %size.from = getelementptr inbounds { i32, i32 }, ptr @items, i64 %from, i32 1
  %b = load i32, ptr %size.from
  %b.small = icmp ult i32 %b, 4
  call void @use(i1 %b.small)
  %row = and i64 %j, 3
  %entry.at = getelementptr inbounds i8, ptr @table, i64 %row
  %c = load i8, ptr %entry.at
  %c.digit = icmp ult i8 %c, 10
  call void @use(i1 %c.digit)
  %c.octal = icmp ult i8 %c, 8
  call void @use(i1 %c.octal)
  ret void
}

declare void @use(i1)
