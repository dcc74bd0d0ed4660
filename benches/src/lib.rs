//! Workloads on which Brisance races a peer. Each checks, as it is set up, that both get the same answer.

pub mod blast;
pub mod load;
pub mod loads;
mod scenes;
pub mod skeletons;
pub mod snapshot;
pub mod structure;
pub mod study;
pub mod tick;
pub mod vm;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Does the work once, and says how long the part that counts took.
pub type Runner = Box<dyn FnMut() -> Duration>;

pub type SetUp = fn() -> Vec<Race>;

/// Two ways to do the same work. The figure is the time of the first over that of the second.
pub struct Race {
    pub name: &'static str,
    /// What tells races of one name apart. Of those, the figure that is worst for Brisance counts.
    pub scene: &'static str,
    pub sides: [(&'static str, Runner); 2],
}

/// Each group is set up only when its turn comes, and dropped after it.
pub const GROUPS: [(&str, SetUp); 10] = [
    ("blast", blast::races),
    ("wave", blast::wave_races),
    ("vm", vm::races),
    ("tick", tick::races),
    ("bones", skeletons::races),
    ("load", load::races),
    ("detach", structure::races),
    ("structure", loads::races),
    ("study", study::races),
    ("snapshot", snapshot::races),
];

/// Dropping the result doesn't count.
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = black_box(work());
    let time = start.elapsed();
    drop(result);
    time
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Race {
    /// Runs the sides turn about for `budget`, so that the machine's drift hits both alike. Returns
    /// the median of the ratios, and each side's median time in seconds.
    pub fn measure(&mut self, budget: Duration) -> (f64, [f64; 2]) {
        let (start, mut laps) = (Instant::now(), Vec::new());
        while laps.len() < 5 || start.elapsed() < budget {
            laps.push(self.sides.each_mut().map(|(_, run)| run().as_secs_f64()));
        }
        (
            median(laps.iter().map(|[a, b]| a / b).collect()),
            [0, 1].map(|side| median(laps.iter().map(|lap| lap[side]).collect())),
        )
    }
}
