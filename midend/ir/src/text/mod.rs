//! The IR as text: a subset of LLVM's, which `llvm-as` accepts and which reads back unchanged.
//!
//! ```
//! use jib_ir::text::{self, Style};
//!
//! let source = "\
//! define i32 @next(i32 %x) {
//! entry:
//!   call void @jib.check.add.i32(i32 %x, i32 1)
//!   %sum = add nsw i32 %x, 1
//!   ret i32 %sum
//! }
//! ";
//! let module = text::read(source)?;
//! assert_eq!(text::print(&module, Style::Brief), source);
//! assert!(text::print(&module, Style::Llvm).contains("@llvm.sadd.with.overflow.i32"));
//! # Ok::<(), text::ReadError>(())
//! ```

mod print;
mod read;
mod spelling;

pub use print::{Names, Style, print, print_function, print_inst};
pub use read::{ReadError, read, read_for};
