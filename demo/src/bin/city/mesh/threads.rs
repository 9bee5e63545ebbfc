//! Nodes as threads of this process, with the directory in memory.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::fleet::{Host, Order, Post};
use super::node::Launch;
use crate::Result;

pub(super) struct Thread {
    order: Arc<Mutex<Order>>,
}

impl Thread {
    pub(super) fn start(launch: Launch, post: Post) -> Result<Self> {
        let order = Arc::new(Mutex::new(Order::Run));
        let shared = order.clone();
        let proceed = move || {
            loop {
                let order = *shared.lock().unwrap_or_else(PoisonError::into_inner);
                match order {
                    Order::Run => return ControlFlow::Continue(()),
                    Order::Freeze => thread::sleep(Duration::from_millis(10)),
                    Order::Die => return ControlFlow::Break(()),
                }
            }
        };
        thread::Builder::new()
            .spawn(move || launch.run(|bulletin| post.send(bulletin), proceed))?;
        Ok(Self { order })
    }
}

impl Host for Thread {
    fn obey(&mut self, order: Order) -> Result {
        *self.order.lock().unwrap_or_else(PoisonError::into_inner) = order;
        Ok(())
    }
}
