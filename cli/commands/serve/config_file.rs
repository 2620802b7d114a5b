//! Reading the config file of `serve`.

use std::path::Path;

use anyhow::Result;

use super::{config_checks, settings::Settings};
use crate::{failure::usage, text_file};

/// The settings in the file at `path`. The paths in it are taken from its own folder. `has_referees` says
/// whether the flags name any, whose games the file may then name.
pub fn read(path: &Path, has_referees: bool) -> Result<Settings> {
    let text = text_file::read("config file", path)?;
    if text.trim().is_empty() {
        crate::notes::warn(&format!(
            "the config file {} is empty, so it sets nothing",
            path.display()
        ));
    }
    let mut settings = parse(&text, has_referees).map_err(|why| usage(format!("{}, {why}", path.display())))?;
    for file in settings.paths() {
        *file = path.with_file_name("").join(&file);
    }
    Ok(settings)
}

fn parse(text: &str, has_referees: bool) -> Result<Settings, String> {
    let line_of = |error: &toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        before.matches('\n').count() + 1
    };
    let document = toml::Deserializer::parse(text).map_err(|error| {
        let line = line_of(&error);
        let quoted = fairply_protocol::excerpt(text.lines().nth(line - 1).unwrap_or_default().trim());
        let remedy = "write TOML, as in clock = \"150ms\", with straight quotes and a Windows path in 'single' ones";
        format!("line {line}, `{quoted}`: {}; {remedy}", error.message())
    })?;
    let settings: Settings = serde_path_to_error::deserialize(document).map_err(|error| {
        format!(
            "line {}, key `{}`: {}",
            line_of(error.inner()),
            error.path(),
            error.inner().message()
        )
    })?;
    config_checks::check(text, has_referees || !settings.referees.is_empty())?;
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use clap::Parser;

    use super::*;

    const FILE: &str = r#"
        clock = "1s"
        open = true
        ladder = ["nim", { game = "Isolation", clock = "10+0.1", margin = "5ms" }]
        [limits]
        slots = 8
        message_size = "64KiB"
    "#;

    fn config(flags: &[&str]) -> fairply_server::Config {
        #[derive(Parser)]
        struct Flags {
            #[command(flatten)]
            settings: Settings,
        }
        Flags::parse_from([&["serve"], flags].concat())
            .settings
            .over(parse(FILE, false).unwrap())
            .config(&Default::default())
            .unwrap()
    }

    fn clocks(config: &fairply_server::Config) -> Vec<String> {
        config
            .arbiter
            .ladders
            .iter()
            .map(|ladder| format!("{} {}", ladder.game, ladder.clock.unwrap()))
            .collect()
    }

    #[test]
    fn a_ladder_has_its_own_clock_or_else_the_shared_one() {
        let config = config(&[]);
        assert_eq!(clocks(&config), ["nim 1s", "isolation 10s+100ms"]);
        assert_eq!(
            (config.arbiter.limits.slots, config.arbiter.limits.message_size),
            (8, 65_536)
        );
    }

    #[test]
    fn every_flag_is_a_key() {
        let flags = <Settings as clap::Args>::augment_args(clap::Command::new("serve"));
        let keys_in_error = parse("no_such_key = 1", false).unwrap_err();
        for flag in flags.get_arguments().filter_map(|arg| arg.get_long()) {
            let key = flag.replace('-', "_").replace("limit", "limits");
            assert!(keys_in_error.contains(&format!("`{key}`")), "{key}: {keys_in_error}");
        }
    }

    #[test]
    fn flags_override_the_file() {
        let config = config(&[
            "--ladder",
            "isolation",
            "--clock",
            "2s",
            "--limit",
            "slots=2",
            "--require-tokens",
        ]);
        assert_eq!(clocks(&config), ["isolation 2s"]);
        assert_eq!(config.arbiter.ladders[0].margin, Some(Duration::from_millis(5)));
        assert_eq!(
            (config.arbiter.limits.slots, config.arbiter.limits.message_size),
            (2, 65_536)
        );
        assert_eq!(config.arbiter.access, fairply_arbiter::Access::Tokens);
    }

    #[test]
    fn an_error_names_the_key_and_the_line() {
        for (text, expected) in [
            ("\nclok = \"1s\"", "line 2, key `clok`: unknown field"),
            ("clock = 150", "line 1, key `clock`: `150` is not a clock"),
            (
                "[[ladder]]\ngame = \"nim\"\n[[ladder]]\ngame = \"shogi\"",
                "line 4, key `ladder`: there is no game `shogi`",
            ),
            ("[limits]\nslots = 1\nerrors = \"many\"", "line 3, key `limits.errors`"),
            ("[limits]\nslot = 1", "line 2, key `limits.slot`"),
            (
                "[limits]\nhello_timeout = '1s'\nhello-timeout = '2s'",
                "line 3, key `limits`: `hello-timeout` is also on line 2",
            ),
            (
                "[[ladder]]\ngame = 'nim'\n[[ladder]]\ngame = 'Nim'",
                "line 4, key `ladder`: `Nim` is also on line 2",
            ),
            (
                "ladders = [\n'nim',\n{ game = 'nim' }]",
                "line 3, key `ladders`: `nim` is also on line 2",
            ),
            (
                "house = ['a=ab1',\n'A=ab2']",
                "line 2, key `house`: `A=ab2` is also on line 1",
            ),
            (
                "house = ['ab1',\n'alphabta']",
                "line 2, key `house`: `alphabta` is not a house bot",
            ),
            (
                "\ndb = \"C:\\temp\\new.db\"",
                "line 2, key `db`: `C:\\temp\\new.db` holds a control character",
            ),
            ("db = ''", "line 1, key `db`: the path is empty"),
            ("open = true\nclock = 150ms", "line 2, `clock = 150ms`"),
        ] {
            let error = parse(text, false).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
