//! Outputs that stored seeds and keys depend on, so that no release may change them.

use fairply_games::{Rng, Spec};

#[test]
fn the_random_stream_is_pinned() {
    // The start of ChaCha8's key stream for an all-zero key and nonce.
    assert_eq!(
        Rng::new(0).next_u64().to_le_bytes(),
        [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6]
    );
    let mut rng = Rng::new(7);
    let draws = [1, 2, 10, 1000, 4_000_000_000].map(|n| rng.below(n));
    let mut order = [0, 1, 2, 3, 4, 5, 6, 7];
    rng.shuffle(&mut order);
    assert_eq!(
        (draws, order),
        ([0, 0, 0, 301, 1_544_503_937], [0, 6, 5, 4, 3, 1, 7, 2])
    );
}

#[test]
fn random_openings_and_their_keys_are_pinned() {
    for line in include_str!("../vectors/openings.tsv").lines() {
        let spec: Spec = line.split('\t').next().unwrap().parse().unwrap();
        let mut position = spec.start().unwrap();
        let mut rng = Rng::new(7);
        let moves: Vec<_> = (0..3).map(|_| position.play_random(&mut rng).unwrap()).collect();
        assert_eq!(format!("{spec}\t{}\t{:016x}", moves.join(" "), position.key()), line);
    }
}
