//! Runs the commands that the manual shows. Each page gets a scratch folder with a copy of
//! `examples/`, and its fenced blocks are taken in order:
//!
//! | Fence | Meaning |
//! |---|---|
//! | `sh` | a script that must succeed |
//! | `console` | commands after `$ `, which may fail, each with lines of its output; `...` stands for any text |
//! | `c` | if its first line is `// NAME.c`, a file to save |
//! | `bash`, or any other | not run, as it needs a network, another project or much time |

use std::fs;
use std::path::Path;

use crate::folder::{Folder, assert_in_order};
use crate::support::{files_under, root};

#[test]
fn the_commands_in_the_manual_work() {
    let mut pages = files_under(&root().join("docs"), "md");
    pages.push(root().join("README.md"));
    let scripts: usize = std::thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(|| follow(page))).collect();
        runs.into_iter().map(|run| run.join().expect("the page is right")).sum()
    });
    assert!(scripts > 0, "no block was recognised");
}

/// Does what a page says, and gives the number of blocks that were run.
fn follow(page: &Path) -> usize {
    let (text, folder) = (fs::read_to_string(page).unwrap(), Folder::with(&[]));
    let copy = folder.command("cp").arg("-R").arg(root().join("examples")).arg(".").status();
    assert!(copy.unwrap().success());
    let mut scripts = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap_or((block, ""));
        match language {
            "sh" => _ = folder.run(body),
            "console" => replay(&folder, body),
            "c" => {
                let name = body.lines().next().and_then(|line| line.strip_prefix("// "));
                let name = name.filter(|name| name.ends_with(".c") && !name.contains(' '));
                name.into_iter().for_each(|name| folder.write(name, format!("{body}\n")));
                continue;
            }
            _ => continue,
        }
        scripts += 1;
    }
    scripts
}

fn replay(folder: &Folder, session: &str) {
    for exchange in format!("\n{session}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let (status, output, _) = folder.try_run(&format!("exec 2>&1\n{command}"));
        // A failure must be the point of the example.
        assert!(status == Some(0) || !shown.is_empty(), "{command}\n{output}");
        let pieces: Vec<&str> = shown.lines().flat_map(|line| line.split("...")).collect();
        assert_in_order(&output, &pieces.into_iter().map(str::trim).collect::<Vec<_>>());
    }
}
