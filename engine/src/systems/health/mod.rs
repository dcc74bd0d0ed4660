//! What a `health_damage` action takes, and which of its events that calls for. Only `die` kills.

#[cfg(test)]
mod tests;
mod wound;

pub use wound::{HARM_PER_KILOGRAM, Wound, is_lethal};
