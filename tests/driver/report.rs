//! `jibc report`, as a reader clicks through it.

use crate::browser::Browser;
use crate::folder::{Folder, line_with};

/// Would run, or end the page's data early, if it were ever taken for markup.
const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--{{data}}{{script}}";
const FILE: &str = "<img src=x onerror=alert(2)> \"&amp;.c";

#[test]
fn a_reader_goes_from_the_summary_to_the_source_and_the_passes() {
    let filler = "// filler\r\n".repeat(3000);
    let other = |n| format!("__attribute__((used)) int f{n}(int i) {{ return hits[i + {n}u]; }}\n");
    let others: String = (1..=12).map(other).collect();
    let source = format!(
        "\u{feff}int getpid(void), hits[10];\r\nchar *text = \"{MARKUP}\";\r\n{filler}\
         __attribute__((noinline)) int tally(int n) {{\r
             for (int i = 0; i < n; i++)\r
                 /* größe */ hits[getpid() % 10] = i; // {MARKUP}\r
             return hits[(unsigned)n % 10];\r
         }}\r
         {others}
         int main(int argc, char **argv) {{ return tally(argc * 5000) < 0; }}"
    );
    let folder = Folder::with(&[(FILE, &source)]);
    folder.run("jibc -O2 -fprofile-generate ./*.c; ./a.out; jibc report -fprofile-use ./*.c");
    let line = line_with(&source, "größe");
    let mut page = Browser::open(&folder.path("report.html"));

    assert_eq!(page.find("#title", ".c"), format!("./{FILE}"));
    assert!(page.find("tr", "hits[getpid() % 10]").ends_with("5K"));
    page.click("td a", &format!("{FILE}:{line}"));
    assert!(page.find(".row.selected", "größe").contains(MARKUP));
    assert_eq!(page.find(".row.selected .mark.kept", ""), "hits");
    assert!(page.find(".remark.kept", "ran 5,000 times").contains("the result of getpid"));
    page.click(".mark.removed", "hits");
    page.find(".details h3", &format!("Line {}", line + 1));
    assert_eq!(page.evaluate("document.querySelectorAll('img').length"), 0);
    assert!(page.evaluate("document.querySelectorAll('.row').length").as_u64().unwrap() < 200);

    page.click(".remark a", "tally");
    page.find(".graph text.weight", "%");
    page.click(".steps a", "sroa");
    page.find(".ir h3", "Before sroa");
    page.find(".cell.gone", "alloca");
    page.find(".cell.fresh", "phi");
    page.click("button", "Next change");
    page.click(".graph .node.hottest", "");
    page.click("input", "");
    page.type_text("mai");
    assert_eq!(page.find(".functions", "main"), "main");
    page.click(".cell a", &line.to_string());
    page.find(".row.selected", "größe");

    page.evaluate("location.hash = '#source/0/2'");
    assert!(page.find(".row.selected", "char *text").contains(MARKUP));
    page.click("nav a", "Summary");
    page.click("button", "Show more");
    page.find("td", "hits[i + 12u]");
}

#[test]
fn it_refuses_what_it_cannot_report_on() {
    let folder = Folder::with(&[("t.c", "int f(int x) { return x + 1; }"), ("bad.c", "int f(")]);
    folder.refuses("jibc report -O0 t.c", "nothing to report at -O0");
    folder.refuses("jibc report t.c -o t.c", "t.c");
    folder.refuses("jibc report bad.c", "error");
}
