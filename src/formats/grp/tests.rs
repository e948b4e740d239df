//! The fast ordering and sharing against their plain definitions, and the reader against damage.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::pool::Pool;
use super::*;

fn entry(name: &str, references: &[&str]) -> Entry {
    let references = references.iter().map(|&name| (!name.is_empty()).then(|| name.to_owned())).collect();
    Entry { name: name.to_owned(), class_id: 7, references, size: 20 }
}

fn sample() -> [Entry; 4] {
    [entry("a_b", &[]), entry("Zed", &[]), entry("ab", &["zed", "", "paint"]), entry("loop", &["loop"])]
}

fn read_back(version: u32, entries: &[Entry]) -> Vec<(String, Vec<Option<String>>)> {
    let write::Layout { head, offsets, file_size } = layout(version, entries).unwrap();
    let header = Header::read(&head, file_size).unwrap();
    let describe = |resource: &read::Resource<'_>| {
        let given = entries.iter().position(|entry| entry.name == header.name(resource)).unwrap();
        assert_eq!((resource.offset, resource.class_id), (offsets[given], 7));
        assert!((20..=32).contains(&resource.size_bound));
        (entries[given].name.clone(), header.references(resource).map(|name| name.map(String::from)).collect())
    };
    header.resources.iter().map(describe).collect()
}

#[test]
fn version_3_sorts_and_version_2_keeps_the_scan_order() {
    for (version, order) in [(3, ["Zed", "ab", "a_b", "loop"]), (2, ["a_b", "Zed", "ab", "loop"])] {
        let resources = read_back(version, &sample());
        assert_eq!(resources.iter().map(|(name, _)| name).collect::<Vec<_>>(), order);
        let (_, references) = resources.iter().find(|(name, _)| name == "ab").unwrap();
        assert_eq!(references, &[Some("Zed".to_owned()), None, Some("paint".to_owned())]);
    }
    assert!(read_back(3, &[]).is_empty());
}

#[test]
fn what_a_pack_cannot_hold_is_refused() {
    let refusal = |version, entries: &[Entry]| layout(version, entries).unwrap_err().to_string();
    assert!(refusal(4, &[]).contains("version 4"));
    assert!(refusal(3, &[entry("a", &[]), entry("A", &[])]).contains("two resources"));
    assert!(refusal(3, &[Entry { size: u64::MAX, ..entry("a", &[]) }]).contains("2000 MiB"));
    let many: Vec<_> = (0..=u16::MAX).map(|number| entry(&number.to_string(), &[])).collect();
    assert!(refusal(3, &many).contains("65535 names"));
}

#[test]
fn a_damaged_head_is_refused_or_still_safe_to_use() {
    for version in [2, 3] {
        let write::Layout { head, file_size, .. } = layout(version, &sample()).unwrap();
        assert!(Header::read(&head, file_size - 1).is_err());
        let size = Header::read(&head, file_size).unwrap().size;
        for at in 0..size {
            assert!(Header::read(&head[..at], file_size).is_err());
            for byte in [0, 9, 0x80, 0xFF] {
                let mut damaged = head.clone();
                damaged[at] = byte;
                let Ok(header) = Header::read(&damaged, file_size) else { continue };
                for resource in &header.resources {
                    assert!(resource.offset + resource.size_bound <= file_size, "{}", header.name(resource));
                    assert!(header.references(resource).flatten().all(|name| name.len() < 4 * size));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_pool_shares_as_a_plain_search_would(lists in vec(vec(0..2_u16, 1..8), 0..30)) {
        let (mut pool, mut plain, mut starts) = (Pool::new(), Vec::new(), Vec::new());
        for list in lists {
            let candidates = if list.len() < 4 { (0..plain.len()).collect() } else { starts.clone() };
            let wanted = candidates.into_iter().find(|&at| plain[at..].starts_with(&list)).unwrap_or_else(|| {
                let overlap = (0..list.len()).rfind(|&length| plain.ends_with(&list[..length])).unwrap();
                let start = plain.len() - overlap;
                plain.extend_from_slice(&list[overlap..]);
                if overlap == 0 || starts.last() < Some(&start) {
                    starts.push(start);
                }
                start
            });
            prop_assert_eq!(pool.place(&list), wanted);
        }
        prop_assert_eq!(pool.numbers, plain);
    }

    #[test]
    fn entries_are_ordered_as_moving_them_in_a_list_would(
        picks in vec(vec(0..12_usize, 0..4), 12),
        ranks in Just((0..12_usize).collect::<Vec<_>>()).prop_shuffle(),
    ) {
        let below = |(own, picks): (usize, Vec<usize>)| picks.into_iter().filter(|&pick| pick < own).collect();
        let targets: Vec<Vec<usize>> = picks.into_iter().enumerate().map(below).collect();
        let links = order::link_order(&targets, &ranks);
        let place = |list: &[usize], resource| list.iter().position(|&other| other == resource).unwrap();
        let mut plain: Vec<usize> = (0..12).map(|rank| place(&ranks, rank)).collect();
        for &referrer in &links {
            for &target in &targets[referrer] {
                prop_assert!(place(&links, target) < place(&links, referrer));
                let (from, to) = (place(&plain, target), place(&plain, referrer));
                if from > to {
                    plain[to..=from].rotate_right(1);
                }
            }
        }
        prop_assert_eq!(order::entry_order(&targets, &ranks, &links), plain);
    }
}
