use crate::{at_once, kept, seeded, trial};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::HashSet;
use tool::ErrorKind::{CheckFailed, Invalid};

#[tokio::test]
async fn fake_data_follows_its_seed_and_is_well_formed() {
    let mut t = trial();
    let kinds =
        t.toolbox.spec("data_fake").unwrap().schema["properties"]["fields"]["additionalProperties"]["enum"].clone();
    let fields: Value = kinds.as_array().unwrap().iter().map(|kind| (kind.as_str().unwrap(), kind.clone())).collect();
    let rows = kept(&mut t, "data_fake", json!({ "fields": fields, "count": 300, "seed": 1 })).await;
    assert_eq!(rows.as_array().unwrap().iter().map(|row| &row["email"]).collect::<HashSet<_>>().len(), 300);
    let formats = [
        ("email", "email"),
        ("uuid", "uuid"),
        ("date", "date"),
        ("datetime", "date-time"),
        ("ip", "ipv4"),
        ("url", "uri"),
    ];
    let properties: Value =
        formats.into_iter().map(|(name, format)| (name, json!({ "type": "string", "format": format }))).collect();
    t.ok(
        "assert_schema",
        json!({ "actual": rows, "schema": { "type": "array", "items": { "properties": properties } } }),
    )
    .await;
    for (seed, is_same) in [(1, true), (2, false)] {
        let one = kept(&mut t, "data_fake", json!({ "fields": { "email": "email" }, "seed": seed })).await;
        assert_eq!(one["email"] == rows[0]["email"], is_same);
    }
    t.fails(Invalid, "data_fake", json!({ "fields": { "a": "emial" } })).await;
}

#[tokio::test]
async fn edge_cases_reach_past_the_limits() {
    let mut t = trial();
    for kind in ["text", "markup", "number", "date", "email", "url", "filename"] {
        assert!(kept(&mut t, "data_edge_cases", json!({ "kind": kind })).await.as_object().unwrap().len() >= 10);
    }
    let text = kept(&mut t, "data_edge_cases", json!({ "kind": "text", "min": 0, "max": 3 })).await;
    assert_eq!([&text["at_min"], &text["at_max"], &text["above_max"]], ["", "xxx", "xxxx"]);
    assert_eq!(
        kept(&mut t, "data_edge_cases", json!({ "kind": "number", "max": i64::MAX })).await["above_max"],
        "9223372036854775808"
    );
    t.fails(Invalid, "data_edge_cases", json!({ "kind": "text", "max": 1_000_000_000 })).await;
}

#[tokio::test]
async fn an_extraction_needs_exactly_one_match() {
    let (mut t, rows) = (trial(), json!([{ "id": 1, "name": "a" }, { "id": 2, "name": "b" }]));
    assert_eq!(kept(&mut t, "data_extract", json!({ "from": rows, "path": "$[?@.name == 'b'].id" })).await, 2);
    assert_eq!(
        kept(&mut t, "data_extract", json!({ "from": rows, "path": "[*].id", "all": true })).await,
        json!([1, 2])
    );
    assert_eq!(kept(&mut t, "data_extract", json!({ "from": "Order 042.", "pattern": r"Order (\d+)" })).await, "042");
    for args in [
        json!({ "from": rows, "path": "[*].id" }),
        json!({ "from": rows, "path": "a", "all": true }),
        json!({ "from": "a", "pattern": r"\d*" }),
    ] {
        t.fails(CheckFailed, "data_extract", args).await;
    }
}

fn base32(bytes: &[u8]) -> String {
    let bits: String = bytes.iter().map(|byte| format!("{byte:08b}")).collect();
    let digit = |bits: &[u8]| usize::from_str_radix(&format!("{:0<5}", str::from_utf8(bits).unwrap()), 2).unwrap();
    bits.as_bytes().chunks(5).map(|bits| b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[digit(bits)] as char).collect()
}

#[tokio::test]
async fn codes_match_the_vectors_of_rfc_6238() {
    let mut t = trial();
    for (time, codes) in [
        (59u64, ["94287082", "46119246", "90693936"]),
        (1_111_111_109, ["07081804", "68084774", "25091201"]),
        (1_111_111_111, ["14050471", "67062674", "99943326"]),
        (1_234_567_890, ["89005924", "91819424", "93441116"]),
        (2_000_000_000, ["69279037", "90698825", "38618901"]),
        (20_000_000_000, ["65353130", "77737706", "47863826"]),
    ] {
        for ((algorithm, length), code) in [("SHA1", 20), ("SHA256", 32), ("SHA512", 64)].into_iter().zip(codes) {
            let key = base32(&b"1234567890".repeat(7)[..length]);
            let url = format!("otpauth://totp/a?secret={key}&digits=8&algorithm={algorithm}");
            for args in [
                json!({ "secret": key, "digits": 8, "algorithm": algorithm, "time": time }),
                json!({ "secret": url, "time": time }),
            ] {
                assert_eq!(kept(&mut t, "totp_code", args).await["code"], code);
            }
        }
    }
    assert!(kept(&mut t, "totp_code", json!({ "secret": "GEZDGNBV" })).await["validForSeconds"].as_u64().unwrap() >= 2);
    for secret in ["", "not base32!", "otpauth://hotp/a?secret=GEZDGNBV", "otpauth://totp/a?secret=GEZDGNBV&period=0"] {
        t.fails(Invalid, "totp_code", json!({ "secret": secret })).await;
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn a_key_of_any_length_is_read_however_it_is_grouped(key in prop::collection::vec(any::<u8>(), 1..40), group in 1..9usize) {
        let written = base32(&key).to_lowercase().as_bytes().chunks(group).map(|part| str::from_utf8(part).unwrap()).collect::<Vec<_>>().join(" ");
        let tag = ring::hmac::sign(&ring::hmac::Key::new(ring::hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &key), &[0; 8]);
        let number = u32::from_be_bytes(*tag.as_ref()[usize::from(tag.as_ref()[19] & 15)..].first_chunk().unwrap()) << 1 >> 1;
        let code = at_once(kept(&mut trial(), "totp_code", json!({ "secret": written + "==", "time": 0 })));
        prop_assert_eq!(code["code"].as_str().unwrap(), format!("{:06}", number % 1_000_000));
    }
}
