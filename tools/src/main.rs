//! The `brisance` command.

fn main() -> std::process::ExitCode {
    brisance_cli::main()
}
