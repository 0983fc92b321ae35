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

/// Given both files and commands, clap's function takes one file and then wants a command. So each
/// use has a function of its own, and this one chooses.
const ZSH_CHOICE: &str = r#"
_jibc() {
    if (( CURRENT > 2 )) && [[ $words[2] == (COMMANDS) ]]; then
        _jibc_tool "$@"
    else
        local result=1
        (( CURRENT == 2 )) && _jibc_tool_commands && result=0
        _jibc_cc "$@" || return result
    fi
}
if [[ $funcstack[1] == _jibc ]]; then _jibc "$@"; else compdef _jibc jibc; fi
"#;

pub fn execute(shell: Shell) -> Result<()> {
    let root = Cli::command();
    let script = |mut command: Command, name: &str| {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, name, &mut script);
        String::from_utf8(script)
    };
    let tool = Command::new("jibc")
        .disable_help_subcommand(true)
        .subcommands(root.get_subcommands().map(offered));
    let script = match shell {
        Shell::Bash => script(offered(&root), "jibc")? + BASH_FILES,
        // Beside commands, flags would be offered only up to the first file.
        Shell::Fish => script(offered_flags(&root), "jibc")? + &script(tool, "jibc")?,
        Shell::Zsh => {
            let names: Vec<&str> = root.get_subcommands().map(Command::get_name).collect();
            let both = script(offered_flags(&root), "jibc_cc")? + &script(tool, "jibc_tool")?;
            // With two colons, the first file would end the flags.
            let both = both.replace("'*::files", "'*:files");
            format!("#compdef jibc\n{both}{}", ZSH_CHOICE.replace("COMMANDS", &names.join("|")))
        }
        _ => script(offered(&root), "jibc")?,
    };
    output::print(script.as_bytes())
}

fn offered(command: &Command) -> Command {
    offered_flags(command).subcommands(command.get_subcommands().map(offered))
}

/// A command without its hidden flags, which clap would offer in spellings that are only ours.
fn offered_flags(command: &Command) -> Command {
    let name: &'static str = command.get_name().to_owned().leak();
    let flags = command.get_arguments().filter(|flag| !flag.is_hide_set());
    Command::new(name)
        .about(command.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(flags.map(|flag| with_values(flag.clone().overrides_with(Resettable::Reset))))
}

/// Lists the usual values of the flags whose parsers accept more.
fn with_values(flag: Arg) -> Arg {
    let values = match flag.get_long() {
        Some("target") => vec!["x86_64-linux-gnu", "aarch64-linux-gnu"],
        Some("remarks-pass" | "disable-pass" | "passes") => {
            // clap does not quote a name such as `print<domtree>`, which fish takes for redirections.
            let names = jib_midend::PASSES.iter().map(|pass| pass.name);
            names.filter(|name| !name.contains('<')).collect()
        }
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(values))
}
