//! Any bytes are refused, or else read as a profile that can be summed, saved and read again.
#![no_main]

use jib_midend::profile::Profile;
use xxhash_rust::xxh3::xxh3_64;

/// Where the first unit's checksum, the length of its descriptor and the descriptor begin.
const CHECKSUM: usize = 56;
const LENGTH: usize = 64;
const DESCRIPTOR: usize = 80;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let resealed = with_valid_checksum(bytes);
    for bytes in [Some(bytes), resealed.as_deref()].into_iter().flatten() {
        let Ok(mut profile) = Profile::read(bytes) else { continue };
        profile.add(profile.clone(), 2);
        assert!(profile.hot_count() > 0);
        let saved = Profile::read(&profile.to_bytes()).unwrap();
        assert_eq!(saved.functions().len(), profile.functions().len());
    }
});

/// Without this, hardly any change to a descriptor would get past its checksum.
fn with_valid_checksum(bytes: &[u8]) -> Option<Vec<u8>> {
    let length = usize::from_le_bytes(*bytes.get(LENGTH..)?.first_chunk()?);
    let checksum = xxh3_64(bytes.get(DESCRIPTOR..)?.get(..length)?);
    Some([&bytes[..CHECKSUM], &checksum.to_le_bytes(), &bytes[LENGTH..]].concat())
}
