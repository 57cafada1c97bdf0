//! Any query gets a whole reply, and a message in a query is answered as it is in a body.

#![no_main]

mod service;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((method, text)) = service::split_method(bytes) else {
        return;
    };
    service::get(method, &String::from_utf8_lossy(text));
    if method != "Solve" {
        let query = format!(
            "encoding=json&message={}",
            percent_encode(text, NON_ALPHANUMERIC)
        );
        assert_eq!(
            service::get(method, &query),
            Some(service::post(method, "application/json", text.to_vec()))
        );
    }
});
