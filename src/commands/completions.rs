//! `jibc completions`: a script for a shell.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, Resettable};
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;
use crate::system::output;

/// clap's function offers flags for an empty word, and commands in place of the files that start
/// alike, so that `ma` would become `man` and never `main.c`.
const BASH_FILES: &str = r#"
_jibc_with_files() {
    _jibc "$@"
    [[ $2 == -* ]] && return
    local word offers=("${COMPREPLY[@]}")
    COMPREPLY=()
    for word in "${offers[@]}"; do [[ $word == -* ]] || COMPREPLY+=("$word"); done
    if (( COMP_CWORD == 1 && ${#COMPREPLY[@]} )); then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    fi
}
complete -F _jibc_with_files -o bashdefault -o default jibc
"#;

pub fn execute(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered(&Cli::command()), "jibc", &mut script);
    if shell == Shell::Bash {
        script.extend(BASH_FILES.bytes());
    }
    output::print(&script)
}

/// A command without its hidden flags, which clap would offer in spellings that are only ours.
fn offered(command: &Command) -> Command {
    let name: &'static str = command.get_name().to_owned().leak();
    let flags = command.get_arguments().filter(|flag| !flag.is_hide_set());
    Command::new(name)
        .about(command.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(flags.map(|flag| with_values(flag.clone().overrides_with(Resettable::Reset))))
        .subcommands(command.get_subcommands().map(offered))
}

/// Lists the usual values of the flags whose parsers accept more.
fn with_values(flag: Arg) -> Arg {
    let values = match flag.get_long() {
        Some("target") => vec!["x86_64-linux-gnu", "aarch64-linux-gnu"],
        Some("remarks-pass" | "disable-pass" | "passes") => {
            jib_midend::PASSES.iter().map(|pass| pass.name).collect()
        }
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(values))
}
