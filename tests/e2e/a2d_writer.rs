//! Writes small `.a2d` animations.

pub const POSITION: u32 = 0xE66C_F0CC;
pub const ROTATION: u32 = 0x8D49_0AE4;
pub const VELOCITY: u32 = 0x31DE_5F48;

/// A node and its keys, between which it moves evenly. A vector leaves the last number unused.
pub type Track<'a> = (&'a str, &'a [(i32, [f32; 4])]);

pub fn animation(labels: &[(&str, i32)], channels: &[(u32, &[Track<'_>])]) -> Vec<u8> {
    let (mut names, mut times, mut keys, mut tail) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut name = |name: &str| {
        names.extend(name.bytes().chain([0]));
        (names.len() - name.len() - 1) as u32
    };
    tail.extend(labels.iter().flat_map(|&(label, time)| [name(label), time as u32]));
    for &(kind, tracks) in channels {
        tail.extend([if kind == ROTATION { 0x3905_6464 } else { 0x5770_84E5 }, 0, 0, 1, kind, tracks.len() as u32]);
        tail.extend(tracks.iter().map(|track| track.1.len() as u32));
        tail.extend(tracks.iter().map(|track| name(track.0)));
        tail.extend(tracks.iter().map(|_| 1.0_f32.to_bits()));
        for (_, track) in tracks {
            for (index, &(time, value)) in track.iter().enumerate() {
                let next = track.get(index + 1).map_or(value, |key| key.1);
                let slope = [0, 1, 2].map(|axis| next[axis] - value[axis]);
                let vector = [&value[..3], &slope, &[0.0; 6]].concat();
                let key = if kind == ROTATION { [[0.0; 4], value, value, next].concat() } else { vector };
                times.push(time as u32);
                keys.extend(key.into_iter().map(f32::to_bits));
            }
        }
    }
    let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let counts = [names.len(), times.len(), 4 * keys.len(), labels.len(), channels.len()].map(|count| count as u32);
    [b"ANIM".to_vec(), bytes(&[0x200, 16, 0]), bytes(&counts), names, bytes(&times), bytes(&keys), bytes(&tail)]
        .concat()
}
