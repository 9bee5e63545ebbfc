use super::ReplicationServer;

impl ReplicationServer {
    /// Once a tick. These are histograms, because gauges of several servers would overwrite each other.
    pub(super) fn publish_metrics(&self) {
        let deferred = self.observers.iter().map(|observer| observer.stats.deferred_records);
        metrics::histogram!("netcore_entities").record(self.entity_count() as f64);
        metrics::histogram!("netcore_deferred_records").record(deferred.sum::<usize>() as f64);
    }
}
