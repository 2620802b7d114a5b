//! The JSON Schema of the messages.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::{from_arbiter::FromArbiter, from_bot::FromBot, version::PROTOCOL};

/// A schema that every message satisfies. `#/$defs/FromBot` and `#/$defs/FromArbiter` each cover one direction.
fn json_schema() -> Value {
    // Both are from the arbiter's side: what it accepts, and what it writes. So a field that a bot may leave out is
    // optional, while one that the arbiter always sends is required, even where it may be null.
    let mut read = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let mut written = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let directions = [read.subschema_for::<FromBot>(), written.subschema_for::<FromArbiter>()];
    let mut definitions = read.take_definitions(true);
    definitions.extend(written.take_definitions(true));
    json!({
        "$schema": read.settings().meta_schema,
        "title": format!("fairply bot protocol, version {PROTOCOL}"),
        "description": "One message, in either direction. The protocol can grow: both sides ignore fields that they do \
                        not know, and a bot ignores types that it does not know.",
        "oneOf": directions,
        "$defs": definitions,
    })
}

#[test]
fn the_published_schema_is_the_generated_one() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.schema.json");
    let generated = format!("{:#}\n", json_schema());
    if std::env::var_os("FAIRPLY_REGENERATE").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        published == generated,
        "it is stale; run the tests again with FAIRPLY_REGENERATE=1"
    );
}
