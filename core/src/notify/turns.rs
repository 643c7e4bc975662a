//! The order of caregivers. An alert about protest waits only for those who have it, or are about to, and can answer.

use std::collections::BTreeSet;

use super::exchange::RouteKind;
use super::route::Route;
use super::route_queue::RouteQueue;
use crate::clock::Now;

/// The orders whose turns come before that of `route`, which is one of `routes`.
pub(super) fn before(route: &Route, routes: &[Route]) -> BTreeSet<u32> {
    let has_phones = routes.iter().any(|route| route.kind() == RouteKind::Ntfy);
    let has_no_place = route.kind() == RouteKind::Webhook && route.order() <= 1;
    let earlier = routes.iter().filter(|other| takes_turn(other, has_phones) && other.order() < route.order());
    earlier.filter(|_| !has_no_place).map(Route::order).collect()
}

/// Passes on the alerts whose turn has come, and returns whether there were any.
pub(super) fn release(routes: &mut [RouteQueue], now: Now) -> bool {
    let has_phones = routes.iter().any(|queue| queue.route().kind() == RouteKind::Ntfy);
    let mut released = false;
    for index in 0..routes.len() {
        for alert in routes[index].held() {
            let earlier = routes.iter().filter(|other| {
                takes_turn(other.route(), has_phones) && other.route().order() < routes[index].route().order()
            });
            let reachable = earlier.filter(|other| !other.cannot_deliver(alert, now));
            let turns: BTreeSet<u32> = reachable.map(|other| other.route().order()).collect();
            released |= routes[index].release(alert, turns.len() as u32, now);
        }
    }
    released
}

/// A webhook cannot answer, so nobody waits for one, unless all answers come from the listening device anyway.
fn takes_turn(route: &Route, has_phones: bool) -> bool {
    route.kind() == RouteKind::Ntfy || !has_phones
}
