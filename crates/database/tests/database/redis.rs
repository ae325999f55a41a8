//! The tests share one server, so each has keys of its own. `redis-cli` is the judge.

use config::Grant;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use serde_json::{Value, json};
use std::{collections::BTreeSet, process::Command, sync::Arc};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_rustls::TlsAcceptor;
use tool::ErrorKind::{Invalid, Unreachable};
use trial::Trial;

fn url() -> String {
    let url = std::env::var("TEST_REDIS_URL")
        .expect("TEST_REDIS_URL is not set. Run: eval \"$(scripts/services start DIR)\"");
    format!("{url}/3")
}

fn start() -> (Trial, String) {
    let trial = Trial::new(barrhawk_database::register).grant(Grant::DbWrite).service("REDIS_URL", &url());
    (trial, format!("test_{:x}", fastrand::u64(..)))
}

fn cli(words: &[&str]) -> String {
    let url = url().replace("://:", "://default:");
    let output = Command::new("redis-cli").args(["--no-auth-warning", "-u", &url]).args(words).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

async fn get(trial: &mut Trial, key: &str) -> Value {
    trial.ok("db_redis_get", json!({ "key": key })).await.data.unwrap()
}

#[tokio::test]
async fn strings_are_set_read_and_deleted() {
    let ((mut trial, key), text) = (start(), "a\r\n*1\r\n$4\r\nPING\r\n🦅 \\x41");
    trial.ok("db_redis_set", json!({ "key": key, "value": text, "ttlSeconds": 500 })).await;
    assert_eq!(cli(&["GET", &key]), text);
    assert!((400..=500).contains(&cli(&["TTL", &key]).parse().unwrap()));
    assert_eq!(get(&mut trial, &key).await["value"], text);

    trial.ok("db_redis_set", json!({ "key": key, "value": "\\x00ff" })).await;
    assert_eq!(cli(&["STRLEN", &key]), "2");
    let read = get(&mut trial, &key).await;
    assert_eq!((&read["value"], &read["ttl_seconds"]), (&json!("\\x00ff"), &Value::Null));

    assert_eq!(trial.ok("db_redis_delete", json!({ "keys": [key, "absent"] })).await.data.unwrap()["count"], 1);
    assert_eq!(cli(&["EXISTS", &key]), "0");
    assert_eq!(get(&mut trial, &key).await["exists"], false);
}

#[tokio::test]
async fn hashes_keep_their_other_fields() {
    let (mut trial, key) = start();
    cli(&["HSET", &key, "old", "1", "gone", "1"]);
    trial.ok("db_redis_hash_set", json!({ "key": key, "fields": { "n": 2, "cart": [1] }, "ttlSeconds": 500 })).await;
    trial.ok("db_redis_delete", json!({ "keys": [key], "fields": ["gone"] })).await;
    assert_eq!(cli(&["HMGET", &key, "old", "gone", "n", "cart"]), "1\n\n2\n[1]");
    assert_ne!(cli(&["TTL", &key]), "-1");
    assert_eq!(get(&mut trial, &key).await["value"], json!({ "cart": "[1]", "n": "2", "old": "1" }));
    let some = trial.ok("db_redis_get", json!({ "key": key, "fields": ["n", "gone"] })).await;
    assert_eq!(some.data.unwrap()["value"], json!({ "gone": null, "n": "2" }));

    trial.fails(Invalid, "db_redis_delete", json!({ "keys": [key], "fields": [] })).await;
    cli(&["SET", &key, "text"]);
    trial.fails(Invalid, "db_redis_hash_set", json!({ "key": key, "fields": { "n": 2 } })).await;
}

#[tokio::test]
async fn every_type_is_read() {
    let (mut trial, key) = start();
    for (command, value) in [
        (&["RPUSH", &key, "b", "a"][..], json!(["b", "a"])),
        (&["SADD", &key, "b", "a"], json!(["a", "b"])),
        (&["ZADD", &key, "1.5", "a"], json!([{ "member": "a", "score": "1.5" }])),
        (&["XADD", &key, "1-1", "a", "b"], json!([{ "id": "1-1", "fields": { "a": "b" } }])),
    ] {
        cli(command);
        assert_eq!(get(&mut trial, &key).await["value"], value);
        cli(&["DEL", &key]);
    }
}

#[tokio::test]
async fn a_large_value_is_cut_and_says_so() {
    let (mut trial, key) = start();
    for (script, says) in [
        ("redis.call('SET', KEYS[1], string.rep('é', 4000000))", "were cut"),
        ("redis.call('HSET', KEYS[1], 'a', string.rep('x', 8000000))", "were cut"),
        ("for n = 1, 5000 do redis.call('HSET', KEYS[1], n, n) end", "1000 are shown"),
        ("for n = 1, 5000 do redis.call('RPUSH', KEYS[1], n) end", "give offset"),
    ] {
        cli(&["DEL", &key]);
        cli(&["EVAL", script, "1", &key]);
        let text = trial.ok("db_redis_get", json!({ "key": key })).await.text;
        assert!(text.contains(says) && text.len() <= tool::ANSWER_BYTES, "{says}");
    }
    let last = trial.ok("db_redis_get", json!({ "key": key, "offset": 4999 })).await;
    assert_eq!(last.data.unwrap()["value"], json!(["5000"]));
}

#[tokio::test]
async fn a_scan_goes_on_to_the_last_key_and_a_pattern_deletes_only_its_own() {
    let (mut trial, key) = start();
    cli(&["EVAL", "for n = 1, 1200 do redis.call('SET', ARGV[1] .. ':' .. n, n) end", "0", &key]);
    cli(&["SADD", &key, "a"]);
    let (pattern, mut found, mut cursor) = (format!("{key}:*"), BTreeSet::new(), json!("0"));
    while !cursor.is_null() {
        let page = trial.ok("db_redis_scan", json!({ "pattern": pattern, "cursor": cursor })).await.data.unwrap();
        assert!(page["count"].as_u64() < Some(300));
        found.extend(page["keys"].as_array().unwrap().iter().map(Value::to_string));
        cursor = page["cursor"].clone();
    }
    assert_eq!(found.len(), 1200);
    let sets = trial.ok("db_redis_scan", json!({ "pattern": format!("{key}*"), "type": "set" })).await;
    assert_eq!(sets.data.unwrap()["keys"], json!([key]));
    trial.fails(Invalid, "db_redis_scan", json!({ "type": "hashes" })).await;

    assert_eq!(trial.ok("db_redis_delete", json!({ "pattern": pattern })).await.data.unwrap()["count"], 1200);
    assert_eq!(cli(&["KEYS", &format!("{key}*")]), key);
}

#[tokio::test]
async fn a_server_is_reached_by_name_or_says_why_not() {
    let (mut trial, url) = (Trial::new(barrhawk_database::register), url());
    assert!(trial.fails(Unreachable, "db_redis_scan", json!({})).await.message.contains("REDIS_URL is not set"));
    let (account, place) = url.rsplit_once('@').unwrap();
    for (wrong, says) in [(format!("redis://:hunter-22@{place}"), "WRONGPASS"), (format!("redis://{place}"), "NOAUTH")]
    {
        let error = trial.fails(Unreachable, "db_connect", json!({ "name": "cache", "url": wrong })).await;
        assert!(error.message.contains(says) && !error.message.contains("hunter"), "{error}");
    }
    let (socket, key) = (cli(&["CONFIG", "GET", "unixsocket"]), start().1);
    let (socket, password) = (socket.lines().last().unwrap(), account.rsplit(':').next().unwrap());
    trial
        .ok("db_connect", json!({ "name": "cache", "url": format!("unix://{socket}?db=3&password={password}") }))
        .await;
    cli(&["SET", &key, "here"]);
    assert!(trial.ok("db_redis_get", json!({ "connection": "cache", "key": key })).await.text.contains("here"));
    trial.fails(Invalid, "db_tables", json!({ "connection": "cache" })).await;
}

#[tokio::test]
async fn tls_checks_the_certificate_unless_the_url_says_not_to() {
    let mut trial = Trial::new(barrhawk_database::register);
    let (key, certificate) = (trial.outside("key.pem"), trial.outside("certificate.pem"));
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost -keyout";
    let made = Command::new("openssl").args(request.split(' ')).arg(&key).arg("-out").arg(&certificate).output();
    assert!(made.unwrap().status.success());
    let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
    #[allow(deprecated, reason = "ring is the one provider in the binary")]
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let acceptor = TlsAcceptor::from(Arc::new(
        config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap()).unwrap(),
    ));

    // TLS ends here, in front of the real server.
    let (listener, url) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), url::Url::parse(&url()).unwrap());
    let secure = format!("rediss://:{}@{}", url.password().unwrap(), listener.local_addr().unwrap());
    tokio::spawn(async move {
        loop {
            if let Ok(mut client) = acceptor.accept(listener.accept().await.unwrap().0).await {
                let mut server = TcpStream::connect((url.host_str().unwrap(), url.port().unwrap())).await.unwrap();
                let _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
            }
        }
    });
    let refused = trial.fails(Unreachable, "db_connect", json!({ "name": "cache", "url": secure })).await;
    assert!(refused.message.contains("certificate"), "{refused}");
    trial.ok("db_connect", json!({ "name": "cache", "url": format!("{secure}?ssl_cert_reqs=none") })).await;
    trial.ok("db_redis_scan", json!({ "connection": "cache" })).await;
}

#[tokio::test]
async fn any_text_comes_back_as_it_was_set() {
    let ((mut trial, prefix), mut runner) = (start(), TestRunner::deterministic());
    for _ in 0..40 {
        let (key, value) = (any::<String>(), "(?s).{0,40}").new_tree(&mut runner).unwrap().current();
        let key = format!("{prefix}{key}");
        trial.ok("db_redis_set", json!({ "key": key, "value": value })).await;
        assert_eq!(get(&mut trial, &key).await["value"], value);
    }
}

#[tokio::test]
async fn a_broken_reply_is_an_error_and_never_a_crash() {
    let (listener, mut runner) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), TestRunner::deterministic());
    let url = format!("redis://{}", listener.local_addr().unwrap());
    let mut trial = Trial::new(barrhawk_database::register).service("REDIS_URL", &url);
    for _ in 0..100 {
        let reply = "([*$:]-?[0-9]{0,20}\r?\n|\\*[1-3]\r\n|[a-z]{0,3}){0,12}".new_tree(&mut runner).unwrap().current();
        let serve = async {
            let mut client = listener.accept().await.unwrap().0;
            client.write_all(format!("+PONG\r\n{reply}").as_bytes()).await.unwrap();
            let _ = client.shutdown().await;
            let _ = client.read_to_end(&mut Vec::new()).await;
        };
        tokio::join!(trial.fails(Unreachable, "db_redis_scan", json!({})), serve);
    }
}
