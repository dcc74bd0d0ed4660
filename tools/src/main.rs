//! The `brisance` command.

/// Loading rules and breaking things make many small allocations, on which the system's allocator spends far longer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    brisance_cli::main()
}
