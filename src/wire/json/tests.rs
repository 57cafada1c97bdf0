use proptest::collection::vec;
use proptest::prelude::*;
use prost::Message;
use serde::Serialize;

use super::{GROWTH, to_protobuf};
use crate::api::{Error, proto};
use crate::rpc::METHODS;

fn read<M: Message + Default>(method: &str, text: &str) -> Result<M, Error> {
    let bytes = to_protobuf(method, text.as_bytes(), &|| Ok(()))?;
    assert!(bytes.len() <= GROWTH * text.len());
    Ok(M::decode(&*bytes).unwrap())
}

fn assert_reads_pbjsons<M: Message + Default + Serialize + PartialEq + std::fmt::Debug>(
    method: &str,
    request: M,
) {
    let text = serde_json::to_string_pretty(&request).unwrap();
    assert_eq!(read(method, &text), Ok(request));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn every_kind_of_field_reads_as_pbjson_wrote_it(
        games in vec((vec(any::<i64>(), 0..40), vec(0..3, 0..9)), 0..4),
        (batch_size, evaluate, seed, skip_rows) in any::<(i32, bool, u64, i64)>(),
        (raw_nums, decimal_nums) in any::<(Vec<u8>, Vec<String>)>(),
    ) {
        let (nums, played) = games.first().cloned().unwrap_or_default();
        let games = Vec::from_iter(games.into_iter().map(|(nums, played)| proto::Game { nums, played }));
        assert_reads_pbjsons("Export", proto::ExportRequest { games, content: 3, skip_rows, first_game: batch_size });
        assert_reads_pbjsons("Deal", proto::DealRequest { seed, ..Default::default() });
        assert_reads_pbjsons("Solve", proto::SolveRequest { nums: nums.clone(), raw_nums: raw_nums.into(), decimal_nums });
        assert_reads_pbjsons("Trace", proto::TraceRequest { nums, played, batch_size, evaluate, resume_after_ply: 0 });
    }
}

#[test]
fn every_rpc_takes_the_empty_object() {
    for method in METHODS {
        assert_eq!(to_protobuf(method.name, b" {} ", &|| Ok(())), Ok(vec![]));
    }
}

#[test]
fn the_other_forms_that_proto3_json_allows() {
    let text = r#"{"nums": [9007199254740993, 9007199254740993.0, "1e3", -0, "\u0037"],
        "played": [2, -1], "batch_size": "4", "evaluate": null}"#;
    let expected = proto::TraceRequest {
        nums: vec![9007199254740993, 9007199254740993, 1000, 0, 7],
        played: vec![2, -1],
        batch_size: 4,
        ..Default::default()
    };
    assert_eq!(read("Trace", text), Ok(expected));
    let text = r#"{"nums": [0.10000000000000000001, "9.99", -1E+2]}"#;
    let exact: proto::TraceDecimalRequest = read("TraceDecimal", text).unwrap();
    assert_eq!(exact.nums, ["0.10000000000000000001", "9.99", "-1E+2"]);
    let solve: proto::SolveRequest = read("Solve", r#"{"nums": null, "rawNums": "-_8"}"#).unwrap();
    assert_eq!(solve.raw_nums, [0xfb, 0xff][..]);
}

#[test]
fn the_shortest_elements_grow_within_the_bound() {
    for (name, element) in [("played", "-1"), ("games", "{}"), ("decimalNums", "1")] {
        let text = format!("{{\"{name}\":[{}]}}", [element; 1_000].join(","));
        let method = ["Predict", "Export", "Solve"].map(|method| read::<()>(method, &text));
        assert!(method.iter().any(Result::is_ok), "{method:?}");
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (method, text, cause) in [
        ("Predict", "", "EOF while parsing a value"),
        (
            "Predict",
            "[1, 2]",
            "invalid type: sequence, expected an object",
        ),
        ("Predict", "{} {}", "trailing characters at line 1 column 4"),
        ("Predict", r#"{"nums": [1,]}"#, "nums[1]: trailing comma"),
        (
            "Predict",
            r#"{"num": 1}"#,
            r#"unknown field "num"; the fields are nums, played, algorithm"#,
        ),
        (
            "Predict",
            r#"{"nums": [], "nums": []}"#,
            "nums: the field is given twice",
        ),
        (
            "Predict",
            r#"{"nums": "1 5 2"}"#,
            "nums: invalid type: string, expected a list",
        ),
        (
            "Predict",
            r#"{"nums": [1, 9.99]}"#,
            "nums[1]: expected an integer, not a decimal (TraceDecimal takes it",
        ),
        (
            "Predict",
            r#"{"nums": [9007199254740993.5]}"#,
            "nums[0]: expected an integer, not a",
        ),
        (
            "Predict",
            r#"{"nums": [null]}"#,
            "nums[0]: expected an integer",
        ),
        (
            "Predict",
            r#"{"nums": [[1]]}"#,
            "nums[0]: expected an integer",
        ),
        (
            "Predict",
            r#"{"nums": [9223372036854775808]}"#,
            "nums[0]: the number does not fit in 64",
        ),
        (
            "Predict",
            r#"{"nums": [1e999]}"#,
            "nums[0]: the number does not fit in 64",
        ),
        (
            "Predict",
            r#"{"played": ["L"]}"#,
            "played[0]: expected one of SIDE_LEFT, SIDE_RIGHT",
        ),
        (
            "Trace",
            r#"{"batchSize": 2147483648}"#,
            "batchSize: the number does not fit in 32",
        ),
        (
            "Trace",
            r#"{"evaluate": 1}"#,
            "evaluate: expected true or false",
        ),
        (
            "Deal",
            r#"{"seed": -1}"#,
            "seed: the number does not fit in 64 unsigned",
        ),
        (
            "Export",
            r#"{"games": [{}, {"nums": [true]}]}"#,
            "games[1].nums[0]: expected an integer",
        ),
        (
            "Export",
            r#"{"games": [null]}"#,
            "games[0]: invalid type: null, expected an object",
        ),
        (
            "Solve",
            r#"{"decimalNums": [null]}"#,
            "decimalNums[0]: expected a decimal",
        ),
        (
            "Solve",
            r#"{"decimalNums": ["\ud800"]}"#,
            "decimalNums[0]: expected valid Unicode",
        ),
        ("Solve", r#"{"rawNums": "?"}"#, "rawNums: expected base64"),
    ] {
        let Err(Error::InvalidJson(found)) = read::<()>(method, text) else {
            panic!("{text} was read");
        };
        assert!(found.starts_with(cause), "{text}: {found}");
    }
}

#[test]
fn a_long_list_stops_at_a_checkpoint() {
    let (text, calls) = (
        format!("{{\"nums\": {:?}}}", [0; 5_000]),
        std::sync::Mutex::new(0..3),
    );
    let checkpoint = || {
        calls
            .lock()
            .unwrap()
            .next()
            .map(drop)
            .ok_or(Error::Cancelled)
    };
    assert_eq!(
        to_protobuf("Predict", text.as_bytes(), &checkpoint),
        Err(Error::Cancelled)
    );
}
