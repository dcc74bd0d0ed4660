//! The same races under criterion, for intervals and for changes against a baseline.

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};

fn races(criterion: &mut Criterion) {
    for mut race in brisance_benches::GROUPS.into_iter().flat_map(|(_, races)| races()) {
        let mut group = criterion.benchmark_group(race.name);
        group.sampling_mode(SamplingMode::Flat).sample_size(20).warm_up_time(Duration::from_millis(500));
        for (side, run) in &mut race.sides {
            group.bench_function(BenchmarkId::new(*side, race.scene), |bencher| {
                bencher.iter_custom(|laps| (0..laps).map(|_| run()).sum())
            });
        }
        group.finish();
    }
}

criterion_group!(suite, races);
criterion_main!(suite);
