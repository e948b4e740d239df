//! Divides the assets of a build between machines that do not talk to each other.

use std::cmp::Reverse;
use std::str::FromStr;

use super::keys;
use super::pack_job::PackJob;
use crate::classes::World;
use crate::scan::AssetId;

const MAX_SHARDS: u32 = 1024;
/// The fixed cost of any asset, counted in bytes of source.
const LEAST_WEIGHT: u64 = 4096;
/// How far above the mean a share may grow. The less slack, the more assets move when one is added.
const SLACK_PERCENT: u64 = 5;

/// Share `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let numbers =
            written.split_once('/').and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) && count <= MAX_SHARDS => Ok(Self { number, count }),
            _ => Err(format!("write K/N, such as 2/3, with K from 1 to N and N at most {MAX_SHARDS}")),
        }
    }
}

impl Shard {
    /// Drops the assets of the other shards. The division depends only on names and the sizes of sources.
    pub(super) fn keep_own_share(self, world: &World<'_>, jobs: &mut Vec<PackJob<'_>>) {
        let weigh = |id: AssetId| {
            let asset = world.asset(id);
            let source = world.find_file(&world.file_path(id, asset.input_name())).ok().flatten();
            let size = source.and_then(|path| path.metadata().ok()).map_or(0, |metadata| metadata.len());
            (LEAST_WEIGHT + size, format!("{}:{}", asset.name, asset.class))
        };
        let assets: Vec<_> = jobs.iter().flat_map(|job| &job.items).map(|item| weigh(item.id)).collect();
        let mut owners = divide(&assets, self.count).into_iter();
        for job in jobs.iter_mut() {
            job.items.retain(|_| owners.next() == Some(self.number - 1));
        }
        jobs.retain(|job| !job.items.is_empty());
    }
}

/// Rendezvous hashing with bounded loads: the heaviest first, each asset goes to the shard that its name ranks
/// highest among those with room. So an asset mostly keeps its shard, and that machine's local cache, from night to night.
fn divide(assets: &[(u64, String)], count: u32) -> Vec<u32> {
    let mean = assets.iter().map(|(weight, _)| weight).sum::<u64>().div_ceil(count.into());
    let room = mean + mean * SLACK_PERCENT / 100;
    let mut order: Vec<usize> = (0..assets.len()).collect();
    order.sort_by_key(|&index| (Reverse(assets[index].0), &assets[index].1));
    let mut loads = vec![0; count as usize];
    let mut owners = vec![0; assets.len()];
    for index in order {
        let (weight, name) = &assets[index];
        let with_room = (0..count).filter(|&shard| loads[shard as usize] + weight <= room);
        let preferred = with_room.max_by_key(|shard| keys::digest(&(name, shard)));
        owners[index] = preferred.or((0..count).min_by_key(|&shard| loads[shard as usize])).unwrap_or(0);
        loads[owners[index] as usize] += weight;
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assets(count: u64) -> Vec<(u64, String)> {
        (0..count).map(|index| (LEAST_WEIGHT << (index * 7 % 11), format!("asset{index}"))).collect()
    }

    #[test]
    fn shares_are_balanced() {
        let assets = assets(1000);
        let mut loads = [0; 7];
        for (&owner, (weight, _)) in divide(&assets, 7).iter().zip(&assets) {
            loads[owner as usize] += weight;
        }
        assert!(loads.iter().max().unwrap() * 7 * 100 <= loads.iter().sum::<u64>() * 106, "{loads:?}");
    }

    #[test]
    fn a_new_asset_moves_few_others() {
        let before = divide(&assets(1000), 7);
        let after = divide(&assets(1001), 7);
        let moved = before.iter().zip(&after).filter(|(before, after)| before != after).count();
        assert!(moved < 100, "{moved}");
    }
}
