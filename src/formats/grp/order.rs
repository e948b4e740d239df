//! daBuild's order of link records and entries. `targets` lists, per resource, those it refers to in the same pack.

use crate::text;

/// Each resource's place by name. Letters compare in upper case, so `_` sorts after them.
pub fn ranks_by_name<'a>(names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut sorted: Vec<_> = names.map(|name| text::to_bytes(name).to_ascii_uppercase()).zip(0..).collect();
    sorted.sort_unstable();
    let mut ranks = vec![0; sorted.len()];
    for (rank, (_, resource)) in sorted.into_iter().enumerate() {
        ranks[resource] = rank;
    }
    ranks
}

/// By the length of the longest chain of references, then by name. Whatever leads into a cycle comes first.
pub fn link_order(targets: &[Vec<usize>], ranks: &[usize]) -> Vec<usize> {
    let mut referrers = vec![Vec::new(); targets.len()];
    for (resource, targets) in targets.iter().enumerate() {
        targets.iter().for_each(|&target| referrers[target].push(resource));
    }
    let mut waiting_for: Vec<usize> = targets.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..targets.len()).filter(|&resource| waiting_for[resource] == 0).collect();
    let mut depths: Vec<Option<usize>> = vec![None; targets.len()];
    while let Some(resource) = ready.pop() {
        let deepest = targets[resource].iter().filter_map(|&target| depths[target]).max();
        depths[resource] = Some(deepest.map_or(0, |depth| depth + 1));
        for &referrer in &referrers[resource] {
            waiting_for[referrer] -= 1;
            if waiting_for[referrer] == 0 {
                ready.push(referrer);
            }
        }
    }
    let mut order: Vec<usize> = (0..targets.len()).collect();
    order.sort_unstable_by_key(|&resource| (depths[resource], ranks[resource]));
    order
}

/// By name, except that each resource in link order pulls the targets that lie after it to just before itself.
pub fn entry_order(targets: &[Vec<usize>], ranks: &[usize], link_order: &[usize]) -> Vec<usize> {
    const NOT_MOVED: usize = usize::MAX;
    // A place is the rank of the resource that did the pulling and the number of the move. Outside cycles, a resource
    // has its turn before any that could pull it, so this gives the exact order without shifting a list.
    let mut places: Vec<_> = ranks.iter().map(|&rank| (rank, NOT_MOVED)).collect();
    let pairs = link_order.iter().flat_map(|&referrer| targets[referrer].iter().map(move |&target| (referrer, target)));
    for (number, (referrer, target)) in pairs.enumerate() {
        if places[target] > places[referrer] {
            places[target] = (places[referrer].0, number);
        }
    }
    let mut order: Vec<usize> = (0..targets.len()).collect();
    order.sort_unstable_by_key(|&resource| places[resource]);
    order
}
