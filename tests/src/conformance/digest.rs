use rand::Rng;
use rand_pcg::Pcg64;
use warpmark_shared::{
    backend::Runner,
    lbry::{Digest, Header, reference},
};

pub fn random_header(random: &mut Pcg64) -> Header {
    Header::from_bytes(&std::array::from_fn(|_| random.random()))
}

pub async fn suite(runner: &mut Runner<Digest>, random: &mut Pcg64) {
    let genesis = runner.collect(&[Header::genesis()]).await.unwrap()[0];
    assert_eq!(
        genesis.block_hash.to_string(),
        "9c89283ba0f3227f6c03b70216b9f665f0118d5e0fa729cedf4fb34d6a34f463"
    );
    assert_eq!(
        genesis.pow_hash.to_string(),
        "0000fc6eb50fdb1fc4489a322b5f881740441b9a59f3290bad53c3815dc3afab"
    );

    for count in [0, 31, 64, 129, 3001] {
        let mut headers: Vec<_> = (0..count).map(|_| random_header(random)).collect();
        headers
            .extend([0, 0xff].map(|byte| Header::from_bytes(&[byte; Header::SIZE])).into_iter().take(count));
        let expected: Vec<_> = headers.iter().map(reference::digests).collect();
        assert!(runner.collect(&headers).await.unwrap() == expected, "{} headers", headers.len());
    }
}
