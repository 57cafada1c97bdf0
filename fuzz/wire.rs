//! Holds the request reader to prost on arbitrary bytes, and lets one of the RPCs answer them.

#![no_main]

mod service;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((method, bytes)) = service::split_method(bytes) else {
        return;
    };
    let len = (bytes.len() as u32).to_be_bytes();
    service::post(method, "application/grpc", [&[0], &len[..], bytes].concat());
    game_analyzer::conformance::check(bytes);
    // As one packed field too, since chance rarely hits on a matching length.
    if bytes.len() < 1 << 14 {
        let key_and_length = [10, bytes.len() as u8 | 0x80, (bytes.len() >> 7) as u8];
        game_analyzer::conformance::check(&[&key_and_length, bytes].concat());
    }
});
